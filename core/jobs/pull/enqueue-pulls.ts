import { attempt } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import type { Host } from "../../context/host.js";
import type { JobOf } from "../../context/job.js";
import type { PullContext } from "../../context/pull-context.js";
import type { RepoContext } from "../../context/repo-context.js";
import { queuedGroups } from "../judge-group.js";
import { hasPostedOn } from "../publish.js";

/**
 * Enqueues the open pull requests that this one affects: those that no longer share its head, and those from its
 * branch, which inherit its findings once it closes. Returns the others on its current head.
 */
export async function enqueueRelatedPulls(
  { context, pull }: PullContext,
  before: string | undefined,
): Promise<number[]> {
  const others = (await context.repo.pulls.probablyOpen()).filter(({ number }) => number !== pull.number);
  for (const { number, head } of others) {
    const isLeft = head.sha === pull.head.sha ? pull.state !== "open" : head.sha === before;
    if (isLeft || (pull.state === "closed" && head.label === pull.head.label))
      context.enqueue({ kind: "pull", number });
  }
  return others.filter(({ head }) => head.sha === pull.head.sha).map(({ number }) => number);
}

/** Enqueues the other open pull requests that hold one of these commits, as its findings follow it there. */
export async function enqueuePullsHolding(
  { context, pull }: PullContext,
  commits: readonly string[] = [],
): Promise<void> {
  if (!context.writes.ledger) return;
  const numbers = (await inParallel(commits, (commit) => context.repo.pulls.openWith(commit))).flat();
  for (const number of new Set(numbers)) if (number !== pull.number) context.enqueue({ kind: "pull", number });
}

/** A commit that a force-push takes off a branch becomes part of each pull request into it that still holds it. */
export async function enqueuePullsInto(host: Host, branch: string): Promise<void> {
  const isApp = host.writes.results?.as === "checks";
  const enqueueAll = async (): Promise<void> => {
    for (const { number, base, head } of await host.repo.pulls.probablyOpen())
      if (base.branch === branch && (isApp || (await hasPostedOn(host, head.sha))))
        host.enqueue({ kind: "pull", number, background: isApp });
  };
  // A workflow that only checks pushes has no verdicts to correct, and may have no right to list pull requests.
  await (isApp ? enqueueAll() : attempt(enqueueAll));
}

/** Payloads name no pull request for a fork's commit, so the open ones are matched by head. */
export async function enqueueHead(context: RepoContext, { sha, force }: JobOf<"head">): Promise<void> {
  const pulls = (await context.repo.pulls.probablyOpen()).filter(({ head }) => head.sha === sha);
  for (const { number } of pulls) context.enqueue({ kind: "pull", number, force });
  for (const group of await queuedGroups(context)) {
    if (group.sha === sha) context.enqueue({ ...group, force });
    else if (pulls.length > 0) context.enqueue(group);
  }
}

export async function enqueueIfReviewBots(context: RepoContext, { target }: JobOf<"review-bots">): Promise<void> {
  if (context.policy.settings.reviewers.length === 0 && !context.policyError) return;
  context.enqueue("sha" in target ? { kind: "head", ...target } : { kind: "pull", ...target });
}
