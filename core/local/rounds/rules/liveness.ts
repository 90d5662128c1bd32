import type { Journal } from "./journal.js";
import { describeDuration, type Limits } from "./limits.js";
import { itemsOf, type Report, type Round, type RoundSeat, type SeatState } from "./round.js";
import type { Span } from "./spans.js";

export function stateOf(seat: RoundSeat, now: number, limits: Limits): SeatState | "blind" {
  const unknownFor = now - unknownSince(seat, limits);
  if (unknownFor >= limits.unknown) return "blind";
  return unknownFor >= 0 ? "unknown" : (seat.reports.at(-1)?.state ?? "unknown");
}

/** Whether the seat holds an item and has been silent too long. Returning an item restarts that timer. */
export function isSilentHolder(round: Round, seat: RoundSeat, now: number, limits: Limits): boolean {
  const held = itemsOf(round, seat.name, "assigned");
  const isJustReturned = held.some(({ returned }) => returned && now - returned.at < limits.seatIdle + limits.unknown);
  return held.length > 0 && !isJustReturned && stateOf(seat, now, limits) === "blind";
}

/** The state to display. Only a silent seat that holds an item, and is not the lead, is shown as `blind`. */
export function shownState(round: Round, seat: RoundSeat, now: number, limits: Limits): SeatState | "blind" {
  const state = stateOf(seat, now, limits);
  const isWatched = seat.name !== round.start.lead && isSilentHolder(round, seat, now, limits);
  return state === "blind" && !isWatched ? "unknown" : state;
}

/** When seats were working: from each `working` report until the seat's next report, or until it expires. */
export function workingSpans({ seats }: Round, { seatIdle, unknown }: Limits): Span[] {
  const spanOf = ({ state, at }: Report, index: number, reports: Report[]): Span[] => {
    const expiresAt = at + seatIdle + unknown;
    return state === "working" ? [{ from: at, to: Math.min(expiresAt, reports[index + 1]?.at ?? expiresAt) }] : [];
  };
  return [...seats.values()].flatMap(({ reports }) => reports.flatMap(spanOf));
}

/** Sends one notice each time a seat goes silent, and each time the whole round goes idle. */
export function watchSeats(journal: Journal): void {
  const { round, now } = journal;
  const { limits } = journal.settings;
  for (const seat of round.seats.values()) {
    if (shownState(round, seat, now, limits) !== "blind") continue;
    const key = `blind ${seat.name} ${seat.reports.findLast(({ state }) => state !== "unknown")?.at ?? 0}`;
    const why = `it holds an item, and its state has been unknown for ${describeDuration(limits.unknown)}`;
    const advice = "Check that it is still running; otherwise its item goes to the next free seat";
    journal.tell("lead", "blind", key, `${seat.name} is blind: ${why}. ${advice}`);
  }

  const { round: number, at } = round.start;
  const since = workingSpans(round, limits).reduce((latest, { to }) => Math.max(latest, to), Date.parse(at));
  for (const to of ["lead", "owner"] as const) {
    if (now - since < limits[to]) continue;
    const idle = `no seat of round ${number} has been working for the last ${describeDuration(now - since)}`;
    journal.tell(to, "idle", `idle ${to} ${since}`, `${idle}; run teamgate round status to see what is left`);
  }
}

function unknownSince({ reports, joinedAt }: RoundSeat, { seatIdle }: Limits): number {
  const known = reports.findLastIndex(({ state }) => state !== "unknown");
  const staleAt = known < 0 ? joinedAt : (reports[known]?.at ?? joinedAt) + seatIdle;
  return Math.min(staleAt, reports[known + 1]?.at ?? staleAt);
}
