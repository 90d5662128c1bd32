import type { Journal } from "./journal.js";
import { describeDuration, type Limits } from "./limits.js";
import { itemsOf, type Report, type Round, type RoundSeat, type SeatState } from "./round.js";
import type { Span } from "./spans.js";

export function stateOf(seat: RoundSeat, now: number, limits: Limits): SeatState | "blind" {
  const unknownFor = now - unknownSince(seat, limits);
  if (unknownFor >= limits.unknown) return "blind";
  return unknownFor >= 0 ? "unknown" : (seat.reports.at(-1)?.state ?? "unknown");
}

/** It holds an item and has gone blind. A seat that is sent an item back gets the full time to answer. */
export function isSilentHolder(round: Round, seat: RoundSeat, now: number, limits: Limits): boolean {
  const held = itemsOf(round, seat.name, "assigned");
  const isJustReturned = held.some(({ returned }) => returned && now - returned.at < limits.seatIdle + limits.unknown);
  return held.length > 0 && !isJustReturned && stateOf(seat, now, limits) === "blind";
}

/** The state that is shown and told. Nobody needs to act on the silence of the lead, or of a seat with no work. */
export function shownState(round: Round, seat: RoundSeat, now: number, limits: Limits): SeatState | "blind" {
  const state = stateOf(seat, now, limits);
  const isWatched = seat.name !== round.start.lead && isSilentHolder(round, seat, now, limits);
  return state === "blind" && !isWatched ? "unknown" : state;
}

/** A seat that said it was working counts as working until it says otherwise, or goes blind. */
export function workingSpans({ seats }: Round, { seatIdle, unknown }: Limits): Span[] {
  const spanOf = ({ state, at }: Report, index: number, reports: Report[]): Span[] => {
    const expiresAt = at + seatIdle + unknown;
    return state === "working" ? [{ from: at, to: Math.min(expiresAt, reports[index + 1]?.at ?? expiresAt) }] : [];
  };
  return [...seats.values()].flatMap(({ reports }) => reports.flatMap(spanOf));
}

/** Tells of each blind seat, and of a round in which nobody works: once for each such spell. */
export function watchSeats(journal: Journal, round: Round, limits: Limits): void {
  const { lead, round: number, at } = round.start;
  for (const seat of round.seats.values()) {
    if (shownState(round, seat, journal.now, limits) !== "blind") continue;
    journal.tell({
      key: `blind ${seat.name} ${seat.reports.findLast(({ state }) => state !== "unknown")?.at ?? 0}`,
      kind: "blind",
      to: "lead",
      seat: lead,
      message: `${seat.name} is blind: its state has been unknown for ${describeDuration(limits.unknown)}; its work goes to the next seat that is free`,
    });
  }

  const since = workingSpans(round, limits).reduce((latest, { to }) => Math.max(latest, to), Date.parse(at));
  for (const to of ["lead", "owner"] as const) {
    if (journal.now - since < limits[to]) continue;
    const message = `no seat of round ${number} has been working for ${describeDuration(journal.now - since)}`;
    journal.tell({ key: `idle ${to} ${since}`, kind: "idle", to, seat: to === "lead" ? lead : null, message });
  }
}

function unknownSince({ reports, joinedAt }: RoundSeat, { seatIdle }: Limits): number {
  const known = reports.findLastIndex(({ state }) => state !== "unknown");
  const staleAt = known < 0 ? joinedAt : (reports[known]?.at ?? joinedAt) + seatIdle;
  return Math.min(staleAt, reports[known + 1]?.at ?? staleAt);
}
