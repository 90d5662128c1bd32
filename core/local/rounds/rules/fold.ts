import { validate as isLedgerEvent } from "../../../../schema/generated/ledger-event.js";
import type { Member, RoundEvent, RoundStarted } from "./record.js";
import type { Item, Progress, Report, Round, RoundSeat } from "./round.js";

const WAITING: Progress = { state: "waiting", seat: null };

/** Null for events from before the first round. */
export function foldRound(events: readonly RoundEvent[]): Round | null {
  return events.reduce(applyEvent, null);
}

/** Changes the round in place. */
export function applyEvent(round: Round | null, event: RoundEvent): Round | null {
  if (event.type === "round.started") return newRound(event);
  if (!round) return null;
  const at = Date.parse(event.at);
  if ("item" in event) moveItem(round, event, at);
  switch (event.type) {
    case "item.added":
      round.items.set(event.id, newItem(event.id, event.text, event.role));
      break;
    case "fix.admitted":
      round.admitted = event;
      break;
    case "seat.borrowed":
      round.seats.set(event.member.name, newSeat(event.member, at));
      break;
    case "seat.reported":
      addReport(round, event.seat, { state: event.state, at });
      break;
    case "batch.ended":
      for (const result of event.results) {
        const seat = round.seats.get(result.seat);
        if (seat) seat.lastBatch = { ...result, onto: event.to };
        if (!result.stopped_by) noteMerge(round, result.seat);
      }
      break;
    case "review.acted":
      round.reviews.push(...event.events.filter((acted) => isLedgerEvent(acted)));
      break;
    case "round.frozen":
    case "round.reopened":
      round.frozen = event.type === "round.frozen" ? event : null;
      break;
    case "docs.written":
      round.docs = event;
      break;
    case "step.ended":
      round.steps.push(event);
      break;
    case "round.closed":
      round.closed = event;
      break;
  }
  return round;
}

function newRound(start: RoundStarted): Round {
  return {
    start,
    seats: new Map(start.seats.map((member) => [member.name, newSeat(member, Date.parse(start.at))])),
    items: new Map(start.items.map((id) => [id, newItem(id, null, null)])),
    reviews: [],
    admitted: null,
    frozen: null,
    docs: null,
    steps: [],
    closed: null,
  };
}

function newItem(id: string, text: string | null, role: string | null): Item {
  return { id, text, role, progress: WAITING, skippedBy: [], returned: null, isMerged: false };
}

function noteMerge(round: Round, seat: string): void {
  if (round.admitted?.seat === seat) round.admitted = null;
  for (const item of round.items.values()) {
    if (item.progress.seat !== seat) continue;
    item.progress = item.returned?.before ?? item.progress;
    item.returned = null;
    item.isMerged = item.progress.state === "done";
  }
}

function newSeat(member: Member, joinedAt: number): RoundSeat {
  return { ...member, joinedAt, reports: [], isSilent: false, lastBatch: null };
}

function addReport(round: Round, name: string, report: Report): void {
  const seat = round.seats.get(name);
  if (!seat) return;
  seat.reports.push(report);
  seat.isSilent = false;
}

function moveItem(round: Round, event: Extract<RoundEvent, { item: string }>, at: number): void {
  const [item, seat] = [round.items.get(event.item), round.seats.get(event.seat)];
  if (!item || !seat) return;
  const { lastBatch } = seat;
  const before = item.returned?.before ?? item.progress;
  item.returned = event.type === "item.returned" ? { why: event.why, at, before } : null;
  item.isMerged = event.type === "item.done" && lastBatch?.commit === event.commit && !lastBatch.stopped_by;
  if (event.type === "item.dispatched") {
    item.progress = { state: "dispatched", seat: seat.name, attempt: event.attempt, at };
  } else if ("commit" in event) {
    item.progress = { state: event.type === "item.done" ? "done" : "assigned", seat: seat.name, commit: event.commit };
  } else {
    item.progress = WAITING;
    item.skippedBy.push(seat.name);
    seat.isSilent ||= event.type !== "item.released";
  }
}
