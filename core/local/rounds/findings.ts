import { findingsOf } from "../../gates/review/rules/findings.js";
import type { FindingsState } from "../../gates/review/rules/review-state.js";
import { reviewContextOf } from "./review.js";
import { integrationTipOf, type RoundHost } from "./round-host.js";
import type { Round } from "./rules/round.js";

/** The findings of a round, judged at its tip. */
export async function roundFindings(host: RoundHost, round: Round): Promise<FindingsState> {
  // After the close, the branch may have been deleted or used again.
  const tip = (round.closed && round.frozen?.commit) || (await integrationTipOf(host, round));
  const reviewContext = await reviewContextOf(host, round, tip);
  return { ...findingsOf(reviewContext.record, reviewContext), authors: reviewContext.authors, revision: null };
}
