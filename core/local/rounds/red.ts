import { Failure } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import { openMarkers } from "../checks/hourly-record.js";
import { blocks, type LocalMarker } from "../checks/rules/marker.js";
import { latestJournal, openRound, record } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { Round } from "./rules/round.js";

/** Who is clearing a marker or admitting a fix. */
export interface MarkerActor {
  by: string;
  /** The seats named by TEAMGATE_SEAT and --by. Empty for a person. */
  seats: string[];
}

/** The open markers that block the integration branch or any of `branches`. */
export async function markersOn(
  host: RoundHost,
  { start }: Round,
  branches: readonly string[] = [],
): Promise<LocalMarker[]> {
  if (!host.settings.policies["red-stops-merges"]) return [];
  return (await openMarkers(host)).filter((marker) => [start.branch, ...branches].some((name) => blocks(marker, name)));
}

export function howToClear({ name }: LocalMarker): string {
  return `once the cause is known, the lead runs teamgate red clear ${shellWord(name)} --reason <why>`;
}

/** An admission covers only the failures that were open when it was given. */
export function isAdmitted({ admitted }: Round, seat: string, marker: LocalMarker): boolean {
  return (
    admitted?.seat === seat &&
    admitted.markers.some(({ name, commit }) => name === marker.name && commit === marker.commit)
  );
}

export function requireLeadOrPerson({ start }: Round, { seats }: MarkerActor): void {
  const other = seats.find((seat) => seat !== start.lead);
  if (other === undefined) return;
  const message = `${other} is not the lead of round ${start.round}; only the lead or a person can clear a marker or admit a fix`;
  throw new Failure(
    "refused",
    message,
    start.lead ? `ask the lead, ${start.lead}, to run this command` : "ask a person to run this command",
  );
}

/** Lets one builder, named by its seat or its branch, merge once while the markers stay open. */
export async function admitFix(
  host: RoundHost,
  typed: string,
  actor: MarkerActor,
  reason: string,
): Promise<{ branch: string; markers: string[] }> {
  const round = openRound(await latestJournal(host));
  requireLeadOrPerson(round, actor);
  const builders = [...round.seats.values()].filter(({ branch }) => branch !== null);
  const builder = builders.find(({ name, branch }) => branch === typed || name.toLowerCase() === typed.toLowerCase());
  if (!builder?.branch) {
    const repair = `name one of: ${builders.map(({ name }) => name).join(", ")}`;
    throw new Failure(
      "seat",
      `"${typed}" is neither a builder of round ${round.start.round} nor a builder's branch`,
      repair,
    );
  }
  const markers = (await markersOn(host, round, [builder.branch])).map(({ name, commit }) => ({ name, commit }));
  if (markers.length === 0)
    throw new Failure(
      "no-marker",
      `no red marker blocks ${builder.branch}, so there is nothing to admit`,
      "run teamgate round integrate to merge it",
    );
  await record(host, { type: "fix.admitted", seat: builder.name, markers, by: actor.by, reason });
  return { branch: builder.branch, markers: markers.map(({ name }) => name) };
}
