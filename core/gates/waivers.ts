import type { WaiverGranted } from "../../schema/generated/ledger-event.js";
import type { LedgerEvent } from "../ledger/events.js";
import { foldThread } from "../ledger/thread-record.js";
import type { Gate } from "../verdict/verdict.js";

/** A gate's waivers, for any version of the change. A blocking finding cancels the review waivers given before it. */
export function waiversOf(events: readonly LedgerEvent[], gate: Gate): WaiverGranted[] {
  const isWaiver = (event: LedgerEvent): event is WaiverGranted =>
    event.type === "waiver.granted" && event.gate === gate;
  if (gate !== "review" || !events.some(isWaiver)) return events.filter(isWaiver);

  const { findings, reviews, refusedReviews } = foldThread(events);
  if (refusedReviews.length > 0) return [];
  // A review that repeats an open finding tells the owner nothing new.
  const byReview = new Set(reviews.map(({ source }) => source));
  const blocks = new Set<LedgerEvent>(
    findings
      .filter(({ raised }) => raised.claim.severity === "blocking")
      .flatMap(({ raised, acts }) => [
        raised,
        ...acts.filter(({ type, source }) => type === "finding.reopened" && !byReview.has(source)),
      ]),
  );
  return events.slice(events.findLastIndex((event) => blocks.has(event)) + 1).filter(isWaiver);
}
