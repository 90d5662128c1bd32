import { validate as isLedgerEvent, type LedgerEvent } from "../../../../schema/generated/ledger-event.js";
import { Failure } from "../../../base/failure.js";
import type {
  BatchResult,
  DocsWritten,
  FixAdmitted,
  Member,
  RoundClosed,
  RoundEvent,
  RoundFrozen,
  RoundStarted,
  SeatReported,
  StepEnded,
} from "./record.js";

export type SeatState = SeatReported["state"];

export interface Report {
  state: SeatState;
  at: number;
}

export interface RoundSeat extends Member {
  joinedAt: number;
  reports: Report[];
  /** It missed a dispatch or had an item reassigned, and has not reported since. */
  isSilent: boolean;
  lastBatch: (BatchResult & { onto: string }) | null;
}

export type Progress =
  | { state: "waiting"; seat: null }
  | { state: "dispatched"; seat: string; attempt: number; at: number }
  /** `commit` is the tip of the seat's branch at that moment. */
  | { state: "assigned" | "done"; seat: string; commit: string | null };

export interface Item {
  id: string;
  text: string | null;
  /** Only a seat with this role may take it. */
  role: string | null;
  progress: Progress;
  /** Seats that missed its dispatch, released it, or had it reassigned. */
  skippedBy: string[];
  /** Set while the builder repairs rejected work. When the branch merges, progress goes back to `before`. */
  returned: { why: string; at: number; before: Progress } | null;
  /** It is done, and its work is on the integration branch. */
  isMerged: boolean;
}

/** A round's state, computed from its events. */
export interface Round {
  start: RoundStarted;
  seats: Map<string, RoundSeat>;
  items: Map<string, Item>;
  reviews: LedgerEvent[];
  /** The branch that may merge next although a marker is open. */
  admitted: FixAdmitted | null;
  frozen: RoundFrozen | null;
  docs: Pick<DocsWritten, "from" | "to" | "outside"> | null;
  steps: StepEnded[];
  closed: RoundClosed | null;
}

const WAITING: Progress = { state: "waiting", seat: null };
const HOW_TO_START = "start a round with teamgate round start --branch <name> --seats <a,b>";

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

export function requireRound(round: Round | null): Round {
  if (round) return round;
  throw new Failure("no-round", "no round has been started in this repository", HOW_TO_START);
}

export function requireOpen(round: Round): Round {
  if (!round.closed) return round;
  throw new Failure("no-round", `round ${round.start.round} is closed`, HOW_TO_START);
}

export function takesWork({ frozen, closed }: Round): boolean {
  return !frozen && !closed;
}

export function itemsOf(round: Round, seat: string, state: Progress["state"]): Item[] {
  return [...round.items.values()].filter(({ progress }) => progress.seat === seat && progress.state === state);
}

/** The item that a seat should work on: one that was sent back, or else the last it took. */
export function heldBy(round: Round, seat: string): Item | undefined {
  const held = itemsOf(round, seat, "assigned");
  return held.find(({ returned }) => returned) ?? held.at(-1);
}

/** An item's optional report fields. */
export function detailsOf({ text, returned }: Item): { text?: string; returned?: string } {
  return { ...(text !== null && { text }), ...(returned && { returned: returned.why }) };
}

export function passedStep({ steps }: Round, step: StepEnded["step"], commit: string): StepEnded | null {
  const last = steps.findLast((ended) => ended.step === step && ended.commit === commit);
  return last?.ok ? last : null;
}

/** The commit that was frozen, or the docs commit that the close put on top of it. */
export function frozenHead({ frozen, docs }: Round): string | null {
  return frozen && (docs?.from === frozen.commit ? docs.to : frozen.commit);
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
