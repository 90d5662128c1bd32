import { shellWord } from "../../../base/strings.js";
import type { Journal } from "./journal.js";
import type { Limits } from "./limits.js";
import { isSilentHolder, stateOf, watchSeats } from "./liveness.js";
import { type Item, itemsOf, type Round, type RoundSeat, takesWork } from "./round.js";

/** The seat that ran a command, and the head of its branch. */
export interface Caller {
  seat: RoundSeat;
  commit: string | null;
}

/** Adds the events that are due by now. Every command calls this, so it must be safe to repeat. */
export function applyTimers(journal: Journal, limits: Limits): void {
  const { round } = journal;
  if (!round || round.closed) return;
  // Report silent seats first: once a seat's item is reassigned, the seat is no longer reported.
  watchSeats(journal, round, limits);
  if (!takesWork(round)) return;
  retryDispatches(journal, round, limits);
  dispatchWaiting(journal, round, limits);
}

/** Assigns the seat its next item, which also acknowledges a dispatch. Null if there is none. */
export function takeNext(journal: Journal, round: Round, { seat, commit }: Caller, limits: Limits): string | null {
  if (round.closed) return null;
  const { name } = seat;
  const held = itemsOf(round, name, "assigned");
  const returned = held.filter((item) => item.returned);
  // An item is done only if there is a new commit: the seat may have crashed before it saw the item.
  // After a rejection, a new commit counts as the repair and finishes no other item.
  for (const item of returned.length > 0 ? returned : held) {
    if (hasNewWork(item, commit)) journal.add({ type: "item.done", item: item.id, seat: name, commit });
  }
  const unrepaired = returned.find((item) => item.returned);
  if (unrepaired) {
    journal.add({ type: "seat.reported", seat: name, state: "working" });
    return unrepaired.id;
  }
  const interrupted = returned.length > 0 ? itemsOf(round, name, "assigned")[0] : undefined;
  const item = interrupted ?? (takesWork(round) ? itemFor(journal, round, seat, limits) : undefined);
  if (!item) return nothingFor(journal, round, seat, limits);

  if (item.progress.state === "waiting" && item.skippedBy.length > 0) {
    journal.add({ type: "item.dispatched", item: item.id, seat: name, attempt: 1 });
  }
  journal.add(
    { type: "item.assigned", item: item.id, seat: name, commit },
    { type: "seat.reported", seat: name, state: "working" },
  );
  return item.id;
}

export function heldBy(round: Round, seat: string): string | null {
  const held = itemsOf(round, seat, "assigned");
  return (held.find(({ returned }) => returned) ?? held.at(-1))?.id ?? null;
}

/** Releases the seat's assigned item, or else the one dispatched to it. */
export function release(journal: Journal, round: Round, seat: string): string | null {
  const item = heldBy(round, seat) ?? itemsOf(round, seat, "dispatched")[0]?.id ?? null;
  if (item !== null) journal.add({ type: "item.released", item, seat });
  return item;
}

/** Marks the seat's items done. A rejected item needs a new commit first. */
export function finishHeld(journal: Journal, round: Round, { seat, commit }: Caller): string[] {
  const held = itemsOf(round, seat.name, "assigned");
  const ids = held.filter((item) => !item.returned || hasNewWork(item, commit)).map(({ id }) => id);
  for (const item of ids) journal.add({ type: "item.done", item, seat: seat.name, commit });
  return ids;
}

function hasNewWork({ progress }: Item, commit: string | null): boolean {
  return "commit" in progress && progress.commit !== commit;
}

/** A late acknowledgement counts unless the item has gone to another seat. */
function itemFor(journal: Journal, round: Round, seat: RoundSeat, limits: Limits): Item | undefined {
  const [offered] = itemsOf(round, seat.name, "dispatched");
  if (offered) return offered;
  retryDispatches(journal, round, limits);
  const waiting = waitingFor(journal, round, seat);
  const fresh = waiting.find(({ skippedBy }) => !skippedBy.includes(seat.name));
  return fresh ?? waiting[0] ?? reclaimFor(journal, round, seat, limits);
}

/** A silent seat may only be busy, so it loses an item only to a seat that has nothing else to do. */
function reclaimFor(journal: Journal, round: Round, seat: RoundSeat, limits: Limits): Item | undefined {
  for (const holder of round.seats.values()) {
    if (holder === seat || !isSilentHolder(round, holder, journal.now, limits)) continue;
    const item = itemsOf(round, holder.name, "assigned").find(
      (held) => mayTake(journal, seat, held) && !held.skippedBy.includes(seat.name),
    );
    if (!item) continue;
    watchSeats(journal, round, limits);
    journal.add({ type: "item.reclaimed", item: item.id, seat: holder.name });
    journal.tell({
      key: `reclaimed ${JSON.stringify([item.id, item.skippedBy.length])}`,
      kind: "dispatch",
      to: "seat",
      seat: holder.name,
      message: `item ${item.id} goes to ${seat.name}, because you stopped reporting your state; stop working on it, and run teamgate next --seat ${shellWord(holder.name)}`,
    });
    return item;
  }
  return undefined;
}

function nothingFor(journal: Journal, round: Round, seat: RoundSeat, { seatIdle }: Limits): null {
  const { name, reports } = seat;
  const last = reports.at(-1);
  // Record a repeated idle report only often enough to keep the seat's state from expiring.
  if (last?.state !== "idle" || seat.isSilent || journal.now - last.at >= seatIdle / 2) {
    journal.add({ type: "seat.reported", seat: name, state: "idle" });
  }
  journal.tell({
    key: `nothing-to-take ${name} ${reports.findLastIndex(({ state }) => state === "working")}`,
    kind: "nothing-to-take",
    to: "seat",
    seat: round.start.integrator,
    message: `${name} has nothing to take; to give it work, run teamgate round add <item> --text <what to do>`,
  });
  return null;
}

function retryDispatches(journal: Journal, round: Round, { ack }: Limits): void {
  for (const item of round.items.values()) {
    const { progress } = item;
    if (progress.state !== "dispatched" || journal.now - progress.at < ack) continue;
    if (progress.attempt === 1) dispatch(journal, item, progress.seat, 2);
    else journal.add({ type: "item.missed", item: item.id, seat: progress.seat });
  }
}

function dispatchWaiting(journal: Journal, round: Round, limits: Limits): void {
  for (const seat of round.seats.values()) {
    const { name, isSilent } = seat;
    const isBusy = itemsOf(round, name, "assigned").length + itemsOf(round, name, "dispatched").length > 0;
    const isAway = ["blocked", "held", "unreachable"].includes(stateOf(seat, journal.now, limits));
    if (isSilent || isBusy || isAway) continue;
    const item =
      waitingFor(journal, round, seat).find(({ skippedBy }) => !skippedBy.includes(name)) ??
      reclaimFor(journal, round, seat, limits);
    if (item) dispatch(journal, item, name, 1);
  }
}

function dispatch(journal: Journal, { id }: Item, seat: string, attempt: number): void {
  journal.add({ type: "item.dispatched", item: id, seat, attempt });
  const message = `item ${id} is ${attempt > 1 ? "still " : ""}waiting for you; to take it, run teamgate next --seat ${shellWord(seat)}`;
  journal.tell({ key: `dispatch ${JSON.stringify([id, seat, attempt])}`, kind: "dispatch", to: "seat", seat, message });
}

function waitingFor(journal: Journal, { items }: Round, seat: RoundSeat): Item[] {
  return [...items.values()].filter((item) => item.progress.state === "waiting" && mayTake(journal, seat, item));
}

function mayTake({ roles }: Journal, { name, branch }: RoundSeat, { role }: Item): boolean {
  return role === null ? branch !== null : roles.get(name)?.toLowerCase() === role.toLowerCase();
}
