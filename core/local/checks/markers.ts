import { Failure } from "../../base/failure.js";
import { type Branch, tipOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import type { LocalContext } from "./local-context.js";
import { readMarkers } from "./read-markers.js";
import { type LocalMarker, type MARKER_FOLDERS, renderMarker, SHARED_MARKER } from "./rules/marker.js";
import { withoutLineBreaks } from "./rules/report.js";
import { withBriefLock } from "./slots.js";
import { withdrawFailures } from "./status-queue.js";

export type MarkerId = Pick<LocalMarker, "name" | "branch">;

/** The marker that a failure raises: the shared one on the integration branch, otherwise one for the tested branch. */
export async function markerIdFor(
  local: LocalContext,
  folder: (typeof MARKER_FOLDERS)[number],
  tested: Pick<Branch, "ref" | "name" | "commit">,
): Promise<MarkerId> {
  const tip = await tipOf(local);
  if (tip?.name === tested.name || tip?.commit === tested.commit) return { name: SHARED_MARKER, branch: null };
  return { name: `${folder}/RED-${await fileNameOf(local.notes, tested.ref)}`, branch: tested.ref };
}

export function raiseMarker(local: LocalContext, marker: LocalMarker): Promise<void> {
  return withBriefLock(local, "markers", () => local.notes.write(marker.name, renderMarker(marker)));
}

export interface ClearRequest {
  by: string;
  seat?: string;
  reason: string;
}

/** Clears a marker, given its path or file name. Returns it with the path of the record of who cleared it and why. */
export function clearMarker(
  local: LocalContext,
  wanted: string,
  { by, seat, reason }: ClearRequest,
): Promise<{ marker: LocalMarker; record: string }> {
  const { notes } = local;
  return withBriefLock(local, "markers", async () => {
    const marker = oneNamed(await readMarkers(local), wanted);
    const now = new Date().toISOString();
    const record = `${marker.name}.understood-${now.replace(/[-:]/g, "")}`;
    const seatLine = seat ? `seat: ${withoutLineBreaks(seat)}\n` : "";
    const understood = `understood by: ${withoutLineBreaks(by)}\n${seatLine}at: ${now}\nreason: ${withoutLineBreaks(reason)}\n`;
    await notes.write(record, `${await notes.read(marker.name)}\n${understood}`);
    await withdrawFailures(local, marker.commit);
    await notes.remove(marker.name);
    return { marker, record };
  });
}

function oneNamed(markers: readonly LocalMarker[], wanted: string): LocalMarker {
  const named = markers.filter(({ name }) => `/${name}`.endsWith(`/${wanted}`) || wanted.endsWith(`/${name}`));
  const [marker, other] = named;
  if (!marker)
    throw new Failure("no-marker", `there is no red marker named ${wanted}`, "run teamgate red list to see the names");
  if (!other) return marker;
  throw new Failure(
    "no-marker",
    `more than one red marker is named ${wanted}`,
    `give the full name: ${marker.name} or ${other.name}`,
  );
}
