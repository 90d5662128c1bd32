import { shellWord } from "../report/words.js";
import type { Journal } from "./journal.js";
import type { Limits } from "./limits.js";
import { stateOf, watchSeats } from "./liveness.js";
import { type Item, itemsOf, type Round, type RoundSeat, takesWork } from "./round.js";

/** A seat's call, with the tip of its branch. */
export interface Caller {
  seat: RoundSeat;
  commit: string | null;
}

/** Does what time alone has made due. Every command ends with this, so it may run at any moment, and twice. */
export function keepTime(journal: Journal, limits: Limits): void {
  const { round } = journal;
  if (!round || round.closed) return;
  if (takesWork(round)) {
    chaseDispatches(journal, round, limits);
    dispatchWaiting(journal, round, limits);
  }
  watchSeats(journal, round, limits);
}

/** A seat's pull, which is its acknowledgement. Null when there is nothing for it. */
export function takeNext(journal: Journal, round: Round, { seat, commit }: Caller, limits: Limits): string | null {
  if (round.closed) return null;
  const { name } = seat;
  // Asking again is no proof of work: the seat may have died before it read the answer.
  for (const { id, progress } of itemsOf(round, name, "assigned")) {
    if ("commit" in progress && progress.commit !== commit)
      journal.add({ type: "item.done", item: id, seat: name, commit });
  }
  const item = takesWork(round) && seat.branch ? itemFor(journal, round, name, limits) : undefined;
  if (!item) return nothingFor(journal, round, seat, limits);

  if (item.progress.state === "waiting" && item.passedBy.length > 0) {
    journal.add({ type: "item.dispatched", item: item.id, seat: name, attempt: 1 });
  }
  journal.add(
    { type: "item.assigned", item: item.id, seat: name, commit },
    { type: "seat.reported", seat: name, state: "working" },
  );
  return item.id;
}

export function heldBy(round: Round, seat: string): string | null {
  return itemsOf(round, seat, "assigned").at(-1)?.id ?? null;
}

/** Gives back what the seat holds, or else what it was offered. */
export function release(journal: Journal, round: Round, seat: string): string | null {
  const item = heldBy(round, seat) ?? itemsOf(round, seat, "dispatched")[0]?.id ?? null;
  if (item !== null) journal.add({ type: "item.released", item, seat });
  return item;
}

export function finishHeld(journal: Journal, round: Round, { seat, commit }: Caller): string[] {
  const ids = itemsOf(round, seat.name, "assigned").map(({ id }) => id);
  for (const item of ids) journal.add({ type: "item.done", item, seat: seat.name, commit });
  return ids;
}

/** An acknowledgement that comes late still counts, as long as the item has gone to nobody else. */
function itemFor(journal: Journal, round: Round, seat: string, limits: Limits): Item | undefined {
  const [offered] = itemsOf(round, seat, "dispatched");
  if (offered) return offered;
  chaseDispatches(journal, round, limits);
  const waiting = waitingIn(round);
  return waiting.find(({ passedBy }) => !passedBy.includes(seat)) ?? waiting[0];
}

function nothingFor(journal: Journal, round: Round, seat: RoundSeat, { seatIdle }: Limits): null {
  const { name, reports } = seat;
  const last = reports.at(-1);
  // A seat that keeps asking stays known, without a line for every call.
  if (last?.state !== "idle" || seat.isSilent || journal.now - last.at >= seatIdle / 2) {
    journal.add({ type: "seat.reported", seat: name, state: "idle" });
  }
  journal.tell({
    key: `nothing-to-take ${name} ${reports.findLastIndex(({ state }) => state === "working")}`,
    kind: "nothing-to-take",
    to: "seat",
    seat: round.start.integrator,
    message: `${name} has nothing to take`,
  });
  return null;
}

function chaseDispatches(journal: Journal, round: Round, { ack }: Limits): void {
  for (const item of round.items.values()) {
    const { progress } = item;
    if (progress.state !== "dispatched" || journal.now - progress.at < ack) continue;
    if (progress.attempt === 1) dispatch(journal, item, progress.seat, 2);
    else journal.add({ type: "item.missed", item: item.id, seat: progress.seat });
  }
}

function dispatchWaiting(journal: Journal, round: Round, limits: Limits): void {
  for (const seat of round.seats.values()) {
    const { name, branch, isSilent } = seat;
    const isBusy = itemsOf(round, name, "assigned").length + itemsOf(round, name, "dispatched").length > 0;
    const isAway = ["blocked", "held", "unreachable", "blind"].includes(stateOf(seat, journal.now, limits));
    if (!branch || isSilent || isBusy || isAway) continue;
    const item = waitingIn(round).find(({ passedBy }) => !passedBy.includes(name));
    if (item) dispatch(journal, item, name, 1);
  }
}

function dispatch(journal: Journal, { id }: Item, seat: string, attempt: number): void {
  journal.add({ type: "item.dispatched", item: id, seat, attempt });
  const message = `${attempt > 1 ? "once more, " : ""}item ${id} waits for you: teamgate next --seat ${shellWord(seat)}`;
  journal.tell({ key: `dispatch ${JSON.stringify([id, seat, attempt])}`, kind: "dispatch", to: "seat", seat, message });
}

function waitingIn({ items }: Round): Item[] {
  return [...items.values()].filter(({ progress }) => progress.state === "waiting");
}
