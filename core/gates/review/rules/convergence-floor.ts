import { type Authors, isAuthor } from "../../../context/rules/authors.js";
import type { EventHeader, FindingInput } from "../../../ledger/events.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import type { Policies } from "../../../policy/settings.js";

const LATE_ROUND = 6;
const FIRST_COUNTED_ROUND = 3;

export interface Floor {
  rounds: number;
  /** Why the floor is critical, or null while it is not. */
  critical: string | null;
}

/** How many findings were new in each round. Authors' own are ignored, or they could make the floor critical. */
function countsByRound({ reviews, findings }: ThreadRecord, authors: Authors): number[] {
  // A review that arrived after the next push is recorded on that later head, and does not count as a round.
  const late = new Set(reviews.filter(({ commit, change }) => commit !== change.head).map(({ source }) => source));
  const counts = ({ actor, source }: EventHeader): boolean => !late.has(source) && !isAuthor(actor, authors);
  const fresh = new Map(reviews.filter(counts).map(({ commit }) => [commit, 0]));
  for (const { raised } of findings) {
    const count = fresh.get(raised.commit);
    if (count !== undefined && !raised.origin && counts(raised)) fresh.set(raised.commit, count + 1);
  }
  return [...fresh.values()];
}

export function floorOf(record: ThreadRecord, authors: Authors, setting: Policies["review-floor"]): Floor {
  const counts = countsByRound(record, authors);
  const rounds = counts.length;
  if (setting !== "auto") return { rounds, critical: setting === "critical" ? "the settings say so" : null };

  // Whether new findings failed to decrease in this round. A round with none always counts as a decrease.
  const isFlat = (round: number): boolean =>
    round >= FIRST_COUNTED_ROUND && (counts[round - 1] ?? 0) >= Math.max(counts[round - 2] ?? 0, 1);
  for (let round = 1; round <= rounds; round += 1) {
    if (isFlat(round) && isFlat(round - 1))
      return { rounds, critical: `new findings did not fall in rounds ${round - 1} and ${round}` };
    if (round === LATE_ROUND) return { rounds, critical: `the review reached round ${LATE_ROUND}` };
  }
  return { rounds, critical: null };
}

export function deferralOf({ severity, direction, baseline }: FindingInput, { critical }: Floor): string | null {
  if (!critical) return null;
  if (severity === "advisory") return "advisory at the critical floor";
  return direction === "fails-closed" && baseline === "new-surface"
    ? "fails closed on new surface, at the critical floor"
    : null;
}
