import type { Actor } from "../../../ledger/events.js";
import { blocks, type Finding } from "./findings.js";
import type { ReviewState } from "./review-state.js";

/** One reason why the review gate does not pass. */
export type Obstacle =
  | { state: "refused"; kind: "blocking-findings"; findings: Finding[] }
  | { state: "refused"; kind: "policy-problems"; problems: string[] }
  | { state: "refused"; kind: "failed-checks"; names: string[] }
  | { state: "waiting"; kind: "refused-reviews"; reviewers: Actor[] }
  | { state: "waiting"; kind: "owner-review"; paths: string[] }
  | { state: "waiting"; kind: "missing-reviews"; count: number }
  | { state: "waiting"; kind: "missing-checks"; names: string[] };

/** The gate passes when there are none. Otherwise it takes the state of the first, so refusals come first. */
export function obstaclesOf(review: ReviewState): Obstacle[] {
  const { policyProblems: problems, refusedReviews: reviewers, awaitingOwner: paths, reviewsMissing: count } = review;
  const findings = review.findings.filter(blocks);
  const failed = review.checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  const missing = review.checks.filter(({ state }) => state === "missing").map(({ name }) => name);
  const found: Obstacle[] = [];
  if (findings.length > 0) found.push({ state: "refused", kind: "blocking-findings", findings });
  if (problems.length > 0) found.push({ state: "refused", kind: "policy-problems", problems });
  if (failed.length > 0) found.push({ state: "refused", kind: "failed-checks", names: failed });
  if (reviewers.length > 0) found.push({ state: "waiting", kind: "refused-reviews", reviewers });
  if (paths.length > 0) found.push({ state: "waiting", kind: "owner-review", paths });
  if (count > 0) found.push({ state: "waiting", kind: "missing-reviews", count });
  if (missing.length > 0) found.push({ state: "waiting", kind: "missing-checks", names: missing });
  return found;
}
