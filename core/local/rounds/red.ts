import { Failure } from "../../base/failure.js";
import { shellWord, shortSha } from "../../base/strings.js";
import { openMarkers } from "../checks/hourly-record.js";
import { blocks, type LocalMarker } from "../checks/rules/marker.js";
import type { Stop } from "./batch-check.js";
import { readRound, record } from "./record.js";
import type { RoundHost } from "./round-host.js";
import { cannotClose } from "./rules/close-advice.js";
import { type Round, requireOpen } from "./rules/round.js";

type Builder = { seat: string; branch: string };

/** Who is clearing a marker or admitting a fix. */
export interface MarkerActor {
  by: string;
  /** The seats named by TEAMGATE_SEAT and --by. Empty for a person. */
  seats: string[];
}

/** The open markers that block the integration branch or any of `branches`. */
async function markersOn(host: RoundHost, { start }: Round, branches: readonly string[]): Promise<LocalMarker[]> {
  if (!host.settings.policies["red-stops-merges"]) return [];
  return (await openMarkers(host)).filter((marker) => [start.branch, ...branches].some((name) => blocks(marker, name)));
}

export async function requireNoRed(host: RoundHost, round: Round): Promise<void> {
  const [marker] = await markersOn(host, round, []);
  if (marker) throw cannotClose(describeRed(marker), howToClear(marker));
}

/** Why a marker stops one of these builders from merging, if one does. */
export async function redStop(host: RoundHost, round: Round, builders: readonly Builder[]): Promise<Stop | null> {
  for (const { seat, branch } of builders) {
    // An admission covers only the failures that were open when it was given.
    const admitted = round.admitted?.seat === seat ? round.admitted.markers : [];
    const marker = (await markersOn(host, round, [branch])).find(
      (open) => !admitted.some(({ name, commit }) => name === open.name && commit === open.commit),
    );
    if (!marker) continue;
    const admitting = "To merge only the fix, the lead runs teamgate red admit <builder> --reason <why>";
    return { stopped_by: "red-marker", detail: `${describeRed(marker)}; ${howToClear(marker)}. ${admitting}` };
  }
  return null;
}

function describeRed({ commit, name }: LocalMarker): string {
  return `${commit && `the tests did not pass on ${shortSha(commit)}, and `}the red marker ${name} is still open`;
}

function howToClear({ name }: LocalMarker): string {
  return `once the cause is known, the lead runs teamgate red clear ${shellWord(name)} --reason <why>`;
}

export function requireLeadOrPerson({ start }: Round, { seats }: MarkerActor): void {
  const other = seats.find((seat) => seat !== start.lead);
  if (other === undefined) return;
  const message = `${other} is not the lead of round ${start.round}; only the lead or a person can clear a marker or admit a fix`;
  throw new Failure("refused", message, `ask ${start.lead ?? "a person"} to run this command`);
}

/** Lets one builder, named by its seat or its branch, merge once while the markers stay open. */
export async function admitFix(
  host: RoundHost,
  typed: string,
  actor: MarkerActor,
  reason: string,
): Promise<{ branch: string; markers: string[] }> {
  const round = requireOpen(await readRound(host));
  requireLeadOrPerson(round, actor);
  const builders = [...round.seats.values()].filter(({ branch }) => branch !== null);
  const builder = builders.find(({ name, branch }) => branch === typed || name.toLowerCase() === typed.toLowerCase());
  if (!builder?.branch) {
    const message = `"${typed}" is neither a builder of round ${round.start.round} nor a builder's branch`;
    throw new Failure("seat", message, `name one of: ${builders.map(({ name }) => name).join(", ")}`);
  }
  const markers = (await markersOn(host, round, [builder.branch])).map(({ name, commit }) => ({ name, commit }));
  if (markers.length === 0)
    throw new Failure("no-marker", `no red marker blocks ${builder.branch}`, "to merge, run teamgate round integrate");
  await record(host, { type: "fix.admitted", seat: builder.name, markers, by: actor.by, reason });
  return { branch: builder.branch, markers: markers.map(({ name }) => name) };
}
