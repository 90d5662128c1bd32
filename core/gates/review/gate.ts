import { pathMatcherOf } from "../../base/globs.js";
import { isAfter } from "../../base/times.js";
import type { PullContext } from "../../context/pull-context.js";
import { readReports } from "../../context/read-reports.js";
import { isAuthor } from "../../context/rules/authors.js";
import { pathsOf } from "../../context/rules/changed-files.js";
import { checkState, REAL_RUN_STATUS } from "../../context/rules/check-reports.js";
import type { Actor } from "../../ledger/events.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { currentApprovals } from "./approvals.js";
import { awaitedBots } from "./bot-reviews.js";
import { findingsStateOf } from "./findings-state.js";
import { checkProposedPolicy, type ImpactReader } from "./proposed-policy.js";
import type { ReviewState } from "./rules/review-state.js";
import { type Coverage, coverageOf, isCovered } from "./rules/reviewers.js";

export async function reviewStateOf(
  pr: PullContext,
  record: ThreadRecord,
  readImpact: ImpactReader,
): Promise<ReviewState> {
  const paths = (await pr.files())?.flatMap(pathsOf) ?? null;
  const coverage = await coverageOn(pr, record);
  return {
    head: pr.pull.head.sha,
    ...(await findingsStateOf(pr, record)),
    ...coverage,
    awaitedBots: await awaitedBots(pr, record, coverage),
    refusedReviews: await awaitedReviewers(pr, record),
    checks: await outstandingChecks(pr, paths),
    ...(await checkProposedPolicy(pr, paths ?? [], readImpact)),
  };
}

/** Reads GitHub's approvals only if the reviews in the ledger are not enough. */
export async function coverageOn(pr: PullContext, record: ThreadRecord): Promise<Coverage> {
  const { reviews } = record;
  const { redact, policy } = pr.context;
  const [files, authors] = [await pr.files(), await pr.authors(record)];
  const isCurrent = await pr.changeMatcher(reviews.map(({ change }) => change));
  const recorded = reviews
    .filter(({ change }) => isCurrent(change, "reviewed"))
    .map(({ actor, change }) => ({ actor, isWhole: isCurrent(change, "whole") }));
  const { policies } = policy.settings;
  const byLedger = coverageOf(recorded, files, authors, policies);
  const coverage = isCovered(byLedger)
    ? byLedger
    : coverageOf([...recorded, ...(await currentApprovals(pr))], files, authors, policies);
  return { ...coverage, awaitingOwner: coverage.awaitingOwner.map(redact), owed: coverage.owed.map(redact) };
}

async function outstandingChecks(
  { context, pull }: PullContext,
  paths: string[] | null,
): Promise<ReviewState["checks"]> {
  const { policies } = context.policy.settings;
  const needsRealRun = policies["real-run"].length > 0 && (paths?.some(pathMatcherOf(policies["real-run"])) ?? true);
  const names = [...(needsRealRun ? [REAL_RUN_STATUS] : []), ...(policies.done.change ?? [])];
  if (names.length === 0) return [];
  const reports = await readReports(context, pull.head.sha, names);
  return names.flatMap((name) => {
    const state = checkState(reports, name);
    return state === "passed" ? [] : [{ name, state }];
  });
}

/**
 * Those who must resend a refused review. An author, or an account that spoke as nobody, could not have reviewed, so
 * the gate waits for them only until an owner or an independent reviewer has reviewed or approved since.
 */
async function awaitedReviewers(pr: PullContext, record: ThreadRecord): Promise<Actor[]> {
  const { refusedReviews, reviews } = record;
  const authors = await pr.authors(record);
  const couldReview = ({ actor }: { actor: Actor }): boolean =>
    actor.owner || (actor.as !== "account" && !isAuthor(actor, authors));
  if (refusedReviews.every(couldReview)) return refusedReviews.map(({ actor }) => actor);

  const given = [...reviews.filter(({ commit, change }) => commit === change.head), ...(await currentApprovals(pr))];
  const independent = given.filter((review) => ["seat", "person"].includes(review.actor.as) && couldReview(review));
  return refusedReviews
    .filter((refused) => couldReview(refused) || !independent.some(({ at }) => isAfter(at, refused.at)))
    .map(({ actor }) => actor);
}
