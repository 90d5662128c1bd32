import type { Actor } from "../../ledger/events.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { checkState, REAL_RUN_STATUS } from "../../markers/evidence.js";
import { type Authors, isAuthor, signersOf } from "../../review/authors.js";
import { pathsOf } from "../../review/change.js";
import { redactedClaim } from "../../review/claims.js";
import { findingsOf } from "../../review/findings.js";
import { matcherOf, needsOwner, splitAtLine } from "../../review/review-line.js";
import type { ReviewState } from "../../review/review-state.js";
import { distinctReviewers, reviewsMissing } from "../../review/reviewers.js";
import { revisionOf } from "../../review/revision.js";
import { millisecondsOf } from "../../team/settings.js";
import { readReports } from "../markers/reports.js";
import { approversOf } from "./approvals.js";
import { proposedPolicyProblems } from "./proposed-policy.js";
import type { PullCase } from "./pull-case.js";

export async function reviewStateOf(subject: PullCase, record: ThreadRecord): Promise<ReviewState> {
  const { site, pull } = subject;
  const standing = await subject.standing(record);
  const { authors, policies, isCurrent } = standing;
  const { findings, floor } = findingsOf(record, standing);
  const files = await subject.files();
  const paths = files?.flatMap(pathsOf) ?? null;
  const { before, after } = splitAtLine(files ?? [], policies);
  // What cannot be listed may touch anything.
  const guarded = paths?.filter((path) => needsOwner(path, policies)) ?? ["(more files than GitHub lists)"];

  const isCounted = policies["review-count"] > 0 && (before.length > 0 || after.length === 0);
  const recorded = record.reviews.filter(({ change }) => isCurrent(change, "reviewed")).map(({ actor }) => actor);
  const missing = (actors: Actor[]): number =>
    isCounted ? reviewsMissing(distinctReviewers(actors, authors), authors, policies) : 0;
  const awaitingOwner = (actors: Actor[]): string[] => (actors.some(({ owner }) => owner) ? [] : guarded);
  const enough = missing(recorded) === 0 && awaitingOwner(recorded).length === 0;
  const actors = enough ? recorded : [...recorded, ...(await approversOf(subject))];

  const seenWhole = record.reviews.some(({ actor, change }) => !isAuthor(actor, authors) && isCurrent(change, "whole"));
  const timing = { now: site.now(), stallAfterMs: millisecondsOf(policies["stall-after"]) };
  return {
    head: pull.head.sha,
    authors,
    // A pattern may be newer than the record.
    findings: findings.map((finding) => ({ ...finding, ...redactedClaim(finding, site.redact) })),
    floor,
    revision: revisionOf(findings, {
      ...timing,
      authorSpokeAt: findings.length > 0 ? await authorSpokeAt(subject, authors) : null,
    }),
    reviewers: distinctReviewers(actors, authors),
    reviewsMissing: missing(actors),
    unsent: record.unsent.map(({ actor }) => actor),
    awaitingOwner: awaitingOwner(actors).map(site.redact),
    owed: seenWhole ? [] : after.map(({ path }) => site.redact(path)),
    checks: await outstandingChecks(subject, paths),
    policyProblems: await proposedPolicyProblems(subject, paths ?? []),
  };
}

async function outstandingChecks({ site, pull }: PullCase, paths: string[] | null): Promise<ReviewState["checks"]> {
  const { policies } = site.policy.settings;
  const needsRealRun = policies["real-run"].length > 0 && (paths?.some(matcherOf(policies["real-run"])) ?? true);
  const names = [...(needsRealRun ? [REAL_RUN_STATUS] : []), ...(policies.done.change ?? [])];
  if (names.length === 0) return [];
  const reports = await readReports(site, pull.head.sha, names);
  return names.flatMap((name) => {
    const state = checkState(reports, name);
    return state === "passed" ? [] : [{ name, state }];
  });
}

async function authorSpokeAt(subject: PullCase, authors: Authors): Promise<string | null> {
  const spoken = (await subject.comments()).findLast(({ body, account: { login } }) => {
    const signers = signersOf(body, subject.site.policy);
    if (signers.length === 0) return login === subject.pull.opener.login || authors.people.has(login);
    return signers.some((signer) => "name" in signer && authors.seats.has(String(signer.name).toLowerCase()));
  });
  return spoken?.createdAt ?? null;
}
