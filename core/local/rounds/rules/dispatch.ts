import { shellWord } from "../../../base/strings.js";
import type { Journal } from "./journal.js";
import { isSilentHolder, stateOf, watchSeats } from "./liveness.js";
import { heldBy, type Item, itemsOf, type RoundSeat, requireOpen, takesWork } from "./round.js";

/** Adds the events that are due by now. Every command calls this, so it must be safe to repeat. */
export function applyTimers(journal: Journal): void {
  if (!journal.latest || journal.latest.closed) return;
  // Report silent seats first: once a seat's item is reassigned, the seat is no longer reported.
  watchSeats(journal);
  if (!takesWork(journal.round)) return;
  retryDispatches(journal);
  dispatchWaiting(journal);
}

/** Assigns the seat its next item, if any, which also acknowledges a dispatch. `commit` is its branch's head. */
export function takeNext(journal: Journal, seat: RoundSeat, commit: string | null): Item | undefined {
  const { round } = journal;
  if (round.closed) return undefined;
  const { name } = seat;
  const held = itemsOf(round, name, "assigned");
  const returned = held.filter((item) => item.returned);
  // An item is done only if there is a new commit: the seat may have crashed before it saw the item.
  // After a rejection, a new commit counts as the repair and finishes no other item.
  for (const item of returned.length > 0 ? returned : held) {
    if (hasNewWork(item, commit)) journal.add({ type: "item.done", item: item.id, seat: name, commit });
  }
  const unrepaired = returned.find((item) => item.returned);
  const interrupted = returned.length > 0 ? itemsOf(round, name, "assigned")[0] : undefined;
  const item = unrepaired ?? interrupted ?? (takesWork(round) ? itemFor(journal, seat) : undefined);
  if (!item) {
    reportIdle(journal, seat);
    return undefined;
  }
  if (item.progress.state === "waiting" && item.skippedBy.length > 0)
    journal.add({ type: "item.dispatched", item: item.id, seat: name, attempt: 1 });
  if (!unrepaired) journal.add({ type: "item.assigned", item: item.id, seat: name, commit });
  journal.add({ type: "seat.reported", seat: name, state: "working" });
  return item;
}

/** Releases the seat's assigned item, or else the one dispatched to it. */
export function release(journal: Journal, seat: string): string | null {
  const round = requireOpen(journal.round);
  const item = heldBy(round, seat) ?? itemsOf(round, seat, "dispatched")[0];
  if (item) journal.add({ type: "item.released", item: item.id, seat });
  return item?.id ?? null;
}

/** Marks the seat's items done. A rejected item needs a new commit first. */
export function finishHeld(journal: Journal, seat: string, commit: string | null): string[] {
  const held = itemsOf(journal.round, seat, "assigned");
  const ids = held.filter((item) => !item.returned || hasNewWork(item, commit)).map(({ id }) => id);
  for (const item of ids) journal.add({ type: "item.done", item, seat, commit });
  return ids;
}

function hasNewWork({ progress }: Item, commit: string | null): boolean {
  return "commit" in progress && progress.commit !== commit;
}

/** A late acknowledgement counts unless the item has gone to another seat. */
function itemFor(journal: Journal, seat: RoundSeat): Item | undefined {
  const [offered] = itemsOf(journal.round, seat.name, "dispatched");
  if (offered) return offered;
  retryDispatches(journal);
  const waiting = waitingFor(journal, seat);
  const fresh = waiting.find(({ skippedBy }) => !skippedBy.includes(seat.name));
  return fresh ?? waiting[0] ?? reclaimFor(journal, seat);
}

/** A silent seat may only be busy, so it loses an item only to a seat that has nothing else to do. */
function reclaimFor(journal: Journal, seat: RoundSeat): Item | undefined {
  const { round, now, settings } = journal;
  for (const holder of round.seats.values()) {
    if (holder === seat || !isSilentHolder(round, holder, now, settings.limits)) continue;
    const held = itemsOf(round, holder.name, "assigned");
    const item = held.find((one) => mayTake(journal, seat, one) && !one.skippedBy.includes(seat.name));
    if (!item) continue;
    watchSeats(journal);
    journal.add({ type: "item.reclaimed", item: item.id, seat: holder.name });
    const key = `reclaimed ${JSON.stringify([item.id, item.skippedBy.length])}`;
    const lost = `item ${item.id} goes to ${seat.name}, because you stopped reporting your state`;
    journal.tell({ seat: holder.name }, "dispatch", key, `${lost}; stop working on it, and ${runNext(holder.name)}`);
    return item;
  }
  return undefined;
}

function reportIdle(journal: Journal, { name, reports, isSilent }: RoundSeat): void {
  const last = reports.at(-1);
  // Record a repeated idle report only often enough to keep the seat's state from expiring.
  if (last?.state !== "idle" || isSilent || journal.now - last.at >= journal.settings.limits.seatIdle / 2)
    journal.add({ type: "seat.reported", seat: name, state: "idle" });
  const key = `nothing-to-take ${name} ${reports.findLastIndex(({ state }) => state === "working")}`;
  const message = `${name} has nothing to take; to give it work, run teamgate round add <item> --text <what to do>`;
  journal.tell({ seat: journal.round.start.integrator }, "nothing-to-take", key, message);
}

function retryDispatches(journal: Journal): void {
  for (const { id, progress } of journal.round.items.values()) {
    if (progress.state !== "dispatched" || journal.now - progress.at < journal.settings.limits.ack) continue;
    if (progress.attempt === 1) dispatch(journal, id, progress.seat, 2);
    else journal.add({ type: "item.missed", item: id, seat: progress.seat });
  }
}

function dispatchWaiting(journal: Journal): void {
  const { round, now, settings } = journal;
  for (const seat of round.seats.values()) {
    const { name, isSilent } = seat;
    const isBusy = itemsOf(round, name, "assigned").length + itemsOf(round, name, "dispatched").length > 0;
    const isAway = ["blocked", "held", "unreachable"].includes(stateOf(seat, now, settings.limits));
    if (isSilent || isBusy || isAway) continue;
    const fresh = waitingFor(journal, seat).find(({ skippedBy }) => !skippedBy.includes(name));
    const item = fresh ?? reclaimFor(journal, seat);
    if (item) dispatch(journal, item.id, name, 1);
  }
}

function dispatch(journal: Journal, item: string, seat: string, attempt: number): void {
  journal.add({ type: "item.dispatched", item, seat, attempt });
  const message = `item ${item} is ${attempt > 1 ? "still " : ""}waiting for you; to take it, ${runNext(seat)}`;
  journal.tell({ seat }, "dispatch", `dispatch ${JSON.stringify([item, seat, attempt])}`, message);
}

function runNext(seat: string): string {
  return `run teamgate next --seat ${shellWord(seat)}`;
}

function waitingFor(journal: Journal, seat: RoundSeat): Item[] {
  const items = [...journal.round.items.values()];
  return items.filter((item) => item.progress.state === "waiting" && mayTake(journal, seat, item));
}

function mayTake({ settings }: Journal, { name, branch }: RoundSeat, { role }: Item): boolean {
  return role === null ? branch !== null : settings.roles.get(name)?.toLowerCase() === role.toLowerCase();
}
