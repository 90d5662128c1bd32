import type { ThreadRecord } from "../../ledger/thread-record.js";
import { checkState, REAL_RUN_STATUS } from "../../markers/evidence.js";
import { pathsOf } from "../../review/change.js";
import { type Coverage, coverageOf, isCovered } from "../../review/coverage.js";
import { pathMatcherOf } from "../../review/review-line.js";
import type { ReviewState } from "../../review/review-state.js";
import { readReports } from "../markers/reports.js";
import { heldApprovals } from "./approvals.js";
import { findingsStateOf } from "./findings-state.js";
import { checkProposedPolicy, type PolicyTrial } from "./proposed-policy.js";
import type { PullCase } from "./pull-case.js";

export async function reviewStateOf(
  subject: PullCase,
  record: ThreadRecord,
  tryOnOthers: PolicyTrial,
): Promise<ReviewState> {
  const paths = (await subject.files())?.flatMap(pathsOf) ?? null;
  return {
    head: subject.pull.head.sha,
    ...(await findingsStateOf(subject, record)),
    ...(await coverageOn(subject, record)),
    unsent: record.unsent.map(({ actor }) => actor),
    checks: await outstandingChecks(subject, paths),
    ...(await checkProposedPolicy(subject, paths ?? [], tryOnOthers)),
  };
}

/** GitHub's approvals are read only when the ledger's reviews fall short. */
export async function coverageOn(subject: PullCase, record: ThreadRecord): Promise<Coverage> {
  const { reviews } = record;
  const { redact, policy } = subject.site;
  const [files, authors] = [await subject.files(), await subject.authors(record)];
  const isCurrent = await subject.currency(reviews.map(({ change }) => change));
  const recorded = reviews
    .filter(({ change }) => isCurrent(change, "reviewed"))
    .map(({ actor, change }) => ({ actor, isWhole: isCurrent(change, "whole") }));
  const { policies } = policy.settings;
  const byLedger = coverageOf(recorded, files, authors, policies);
  const coverage = isCovered(byLedger)
    ? byLedger
    : coverageOf([...recorded, ...(await heldApprovals(subject))], files, authors, policies);
  return { ...coverage, awaitingOwner: coverage.awaitingOwner.map(redact), owed: coverage.owed.map(redact) };
}

async function outstandingChecks({ site, pull }: PullCase, paths: string[] | null): Promise<ReviewState["checks"]> {
  const { policies } = site.policy.settings;
  const needsRealRun = policies["real-run"].length > 0 && (paths?.some(pathMatcherOf(policies["real-run"])) ?? true);
  const names = [...(needsRealRun ? [REAL_RUN_STATUS] : []), ...(policies.done.change ?? [])];
  if (names.length === 0) return [];
  const reports = await readReports(site, pull.head.sha, names);
  return names.flatMap((name) => {
    const state = checkState(reports, name);
    return state === "passed" ? [] : [{ name, state }];
  });
}
