import { shellWord } from "../../../base/strings.js";
import type { Journal } from "./journal.js";
import type { Limits } from "./limits.js";
import { isSilentHolder, stateOf, watchSeats } from "./liveness.js";
import { type Item, itemsOf, type Round, type RoundSeat, takesWork } from "./round.js";

/** A seat's call, with the tip of its branch. */
export interface Caller {
  seat: RoundSeat;
  commit: string | null;
}

/** Does what time alone has made due. Every command ends with this, so it may run at any moment, and twice. */
export function applyTimers(journal: Journal, limits: Limits): void {
  const { round } = journal;
  if (!round || round.closed) return;
  // First, as a seat that has lost its item is no longer blind.
  watchSeats(journal, round, limits);
  if (!takesWork(round)) return;
  retryDispatches(journal, round, limits);
  dispatchWaiting(journal, round, limits);
}

/** A seat's pull, which is its acknowledgement. Null when there is nothing for it. */
export function takeNext(journal: Journal, round: Round, { seat, commit }: Caller, limits: Limits): string | null {
  if (round.closed) return null;
  const { name } = seat;
  const held = itemsOf(round, name, "assigned");
  const returned = held.filter((item) => item.returned);
  // Asking again is no proof of work: the seat may have died before it read the answer.
  // A commit that follows a rejection is taken for the repair, and finishes nothing else.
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

/** Gives back what the seat holds, or else what it was offered. */
export function release(journal: Journal, round: Round, seat: string): string | null {
  const item = heldBy(round, seat) ?? itemsOf(round, seat, "dispatched")[0]?.id ?? null;
  if (item !== null) journal.add({ type: "item.released", item, seat });
  return item;
}

/** Work that a batch rejected is not finished until there is a new commit. */
export function finishHeld(journal: Journal, round: Round, { seat, commit }: Caller): string[] {
  const held = itemsOf(round, seat.name, "assigned");
  const ids = held.filter((item) => !item.returned || hasNewWork(item, commit)).map(({ id }) => id);
  for (const item of ids) journal.add({ type: "item.done", item, seat: seat.name, commit });
  return ids;
}

function hasNewWork({ progress }: Item, commit: string | null): boolean {
  return "commit" in progress && progress.commit !== commit;
}

/** An acknowledgement that comes late still counts, as long as the item has gone to nobody else. */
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
      message: `you were silent, so item ${item.id} goes to ${seat.name}; stop work on it and run teamgate next --seat ${shellWord(holder.name)}`,
    });
    return item;
  }
  return undefined;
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
  const message = `${attempt > 1 ? "once more, " : ""}item ${id} waits for you: teamgate next --seat ${shellWord(seat)}`;
  journal.tell({ key: `dispatch ${JSON.stringify([id, seat, attempt])}`, kind: "dispatch", to: "seat", seat, message });
}

function waitingFor(journal: Journal, { items }: Round, seat: RoundSeat): Item[] {
  return [...items.values()].filter((item) => item.progress.state === "waiting" && mayTake(journal, seat, item));
}

function mayTake({ roles }: Journal, { name, branch }: RoundSeat, { role }: Item): boolean {
  return role === null ? branch !== null : roles.get(name)?.toLowerCase() === role.toLowerCase();
}
