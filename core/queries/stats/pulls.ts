import type { AuthorStats, ReviewerStats } from "../../../schema/generated/reports/stats.js";
import type { Authors } from "../../context/rules/authors.js";
import { raisedOn } from "../../context/rules/file-versions.js";
import { deferralOf, type Floor } from "../../gates/review/rules/convergence-floor.js";
import type { LedgerEvent } from "../../ledger/events.js";
import type { FindingHistory, ThreadRecord } from "../../ledger/thread-record.js";
import { distinctActors, isSameActor } from "../../policy/actor.js";
import type { ListedPull } from "../../ports/pulls.js";

export interface PullHistory {
  pull: ListedPull;
  events: LedgerEvent[];
  record: ThreadRecord;
  authors: Authors;
  floor: Floor;
}

type Ending = "closed after a change" | "closed" | "accepted" | "deferred" | "open";

function endingOf({ raised, acts }: FindingHistory, floor: Floor): Ending {
  const since = acts.slice(acts.findLastIndex(({ type }) => type === "finding.reopened") + 1);
  // The first closure counts: after a later push, a finding may have to be closed again.
  const closed = since.find(({ type }) => type === "finding.closed")?.change;
  if (closed) {
    const { head, whole } = raised.change;
    const isOnlyRebased = head === raisedOn(raised) && whole !== null && whole === closed.whole;
    return closed.head === raisedOn(raised) || isOnlyRebased ? "closed" : "closed after a change";
  }
  if (since.some(({ type }) => type === "finding.accepted")) return "accepted";
  return deferralOf(raised.claim, floor) ? "deferred" : "open";
}

/** A finding that followed its commit into another pull request counts only where it was raised. */
export function reviewerStats(histories: readonly PullHistory[], from: Date): ReviewerStats[] {
  const reviews = histories.flatMap(({ record }) => record.reviews).filter(({ at }) => new Date(at) >= from);
  const findings = histories
    .flatMap(({ record, floor }) => record.findings.map((one) => ({ ...one, ending: endingOf(one, floor) })))
    .filter(({ raised }) => !raised.origin && new Date(raised.at) >= from);
  const events = [...reviews, ...findings.map(({ raised }) => raised)].sort((a, b) => a.at.localeCompare(b.at));
  const rows = distinctActors(events.map(({ actor }) => actor)).map((actor): ReviewerStats => {
    const own = findings.filter(({ raised }) => isSameActor(raised.actor, actor));
    const count = (test: (finding: (typeof own)[number]) => boolean): number => own.filter(test).length;
    return {
      name: actor.as === "seat" ? actor.seats.join(" or ") : actor.login,
      kind: actor.as,
      reviews: reviews.filter((review) => isSameActor(review.actor, actor)).length,
      blocking: count(({ raised }) => raised.claim.severity === "blocking"),
      advisory: count(({ raised }) => raised.claim.severity === "advisory"),
      closed_after_change: count(({ ending }) => ending === "closed after a change"),
      declined: count(({ acts }) => acts.some(({ type }) => type === "finding.declined")),
      accepted: count(({ ending }) => ending === "accepted"),
      deferred: count(({ ending }) => ending === "deferred"),
    };
  });
  return rows.sort((a, b) => a.name.localeCompare(b.name));
}

/** `recordsStalls` is whether `notify` is set: the ledger learns of a stall only from its notice. */
export function authorStats(
  histories: readonly PullHistory[],
  markerEvents: readonly LedgerEvent[],
  recordsStalls: boolean,
): AuthorStats[] {
  const admitted = markerEvents.filter((event) => event.type === "marker.admitted").filter(({ reverts }) => reverts);
  const reverts = new Set(admitted.map(({ pull }) => pull));
  const reverted = new Set(admitted.flatMap((event) => event.reverts ?? []));
  const hasStalled = ({ events }: PullHistory): boolean =>
    events.some((event) => event.type === "notice.posted" && event.topics.some((one) => one.startsWith("stalled:")));

  const rowsOf = (kind: AuthorStats["kind"], namesOf: (authors: Authors) => string[]): AuthorStats[] =>
    [...new Set(histories.flatMap(({ authors }) => namesOf(authors)))].sort().map((name) => {
      const own = histories.filter(({ authors }) => namesOf(authors).includes(name));
      return {
        name,
        kind,
        pulls: own.length,
        rounds: own.reduce((sum, { floor }) => sum + floor.rounds, 0),
        stalls: recordsStalls ? own.filter(hasStalled).length : null,
        reverts: own.filter(({ pull }) => reverts.has(pull.number)).length,
        reverted: own.filter(({ pull }) => reverted.has(pull.number)).length,
      };
    });
  const labsOf = ({ labs }: Authors): string[] => [...labs].filter((lab) => lab !== null);
  return [
    ...rowsOf("seat", ({ seats }) => [...seats]),
    ...rowsOf("lab", labsOf),
    ...rowsOf("other", (authors) => (authors.seats.size + labsOf(authors).length > 0 ? [] : ["no known seat or lab"])),
  ];
}
