import type { LedgerEvent } from "../../../../schema/generated/ledger-event.js";
import { Failure } from "../../../base/failure.js";
import type {
  BatchResult,
  DocsWritten,
  FixAdmitted,
  Member,
  RoundClosed,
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

const HOW_TO_START = "start a round with teamgate round start --branch <name> --seats <a,b>";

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
