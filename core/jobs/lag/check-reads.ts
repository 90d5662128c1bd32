import { digestOf } from "../../base/digest.js";
import { StaleRead } from "../../base/stale-read.js";
import type { KnownChange } from "../../context/host.js";
import type { History } from "../../ports/history.js";
import type { Pull, Pulls } from "../../ports/pulls.js";
import type { Repository } from "../../ports/repository.js";
import type { Results } from "../../ports/results.js";
import type { ReviewThreads } from "../../ports/review-threads.js";
import { pullStateOf } from "./changes-in-event.js";

/** Called when a read may be out of date. The job goes on, because a comment can also be missing for being deleted. */
type Suspect = (missing: string, since: number) => void;

/** Wraps `repo` so that each read is compared with the known changes. It adds no call to an up-to-date read. */
export function checkReads(repo: Repository, known: readonly KnownChange[], suspect: Suspect): Repository {
  return {
    ...repo,
    pulls: checkPulls(repo.pulls, known, suspect),
    results: checkResults(repo.results, known, suspect),
    history: checkHistory(repo.history, known, suspect),
    reviewThreads: checkReviewThreads(repo.reviewThreads, known, suspect),
    threads: {
      ...repo.threads,
      comments: async (number) => {
        const comments = await repo.threads.comments(number);
        for (const change of known)
          if (change.kind === "comment" && change.number === number && !comments.some(({ id }) => id === change.id))
            suspect("the latest comment", change.at);
        return comments;
      },
    },
  };
}

function checkReviewThreads(threads: ReviewThreads, known: readonly KnownChange[], suspect: Suspect): ReviewThreads {
  return {
    ...threads,
    discussion: async (number) => {
      const discussion = await threads.discussion(number);
      for (const change of known) {
        if ((change.kind !== "comment" && change.kind !== "review") || change.number !== number) continue;
        const post = discussion[`${change.kind}s`].find(({ id }) => id === String(change.id));
        // REST and GraphQL can put one edit in neighbouring seconds.
        if (!post || (change.kind === "comment" && Date.parse(post.at) < change.at - 1000))
          suspect(`the latest ${change.kind}`, change.at);
      }
      const inline = discussion.threads.flatMap(({ first, replies }) => [first, ...replies]);
      for (const change of known) {
        if (change.kind !== "inline comment" || change.number !== number) continue;
        if (!inline.some(({ id, at }) => id === String(change.id) && Date.parse(at) >= change.at - 1000))
          suspect("the latest inline comment", change.at);
      }
      return discussion;
    },
  };
}

function checkPulls(pulls: Pulls, known: readonly KnownChange[], suspect: Suspect): Pulls {
  let first: Pull | null = null;
  return {
    ...pulls,
    get: async (number) => {
      const pull = await pulls.get(number);
      for (const change of known)
        if (change.kind === "pull" && change.number === number) checkPull(pull, change, suspect);
      first ??= pull;
      return pull;
    },
    // A marker blocks only the pull requests that are listed. So one that is not listed yet is judged until it is.
    probablyOpen: async () => {
      const open = await pulls.probablyOpen();
      if (first?.state === "open" && !open.some(({ number }) => number === first?.number))
        suspect(`#${first.number} as open`, Date.parse(first.updatedAt));
      return open;
    },
    reviews: async (number) => {
      const reviews = await pulls.reviews(number);
      for (const change of known) {
        if (change.kind !== "review" || change.number !== number) continue;
        const review = reviews.find(({ id }) => id === change.id);
        const isEditMissing = change.text && change.text !== digestOf(review?.body ?? "");
        if (!review || isEditMissing || (change.dismissed && review.state !== "DISMISSED"))
          suspect("the latest review", change.at);
      }
      return reviews;
    },
    inlineComments: async (number) => {
      const comments = await pulls.inlineComments(number);
      for (const change of known) {
        if (change.kind !== "inline comment" || change.number !== number) continue;
        if (!comments.some(({ id, updatedAt }) => id === change.id && Date.parse(updatedAt) >= change.at))
          suspect("the latest inline comment", change.at);
      }
      return comments;
    },
    events: async (number) => {
      const events = await pulls.events(number);
      for (const change of known) {
        if (change.kind !== "review" || change.number !== number || !change.dismissed) continue;
        if (!events.dismissals.some(({ reviewId }) => reviewId === change.id)) suspect("the dismissal", change.at);
      }
      return events;
    },
  };
}

/** Throws if the read is certainly older than the change, so that nothing is decided from it. */
function checkPull(pull: Pull | null, change: Extract<KnownChange, { kind: "pull" }>, suspect: Suspect): void {
  const missing = `the latest change to #${change.number}`;
  if (!pull) throw new StaleRead(missing, change.at);
  const { head, base, title, body, state } = pull;
  if (change.state === pullStateOf({ head: head.sha, base: base.branch, title, body, open: state === "open" })) return;
  const updatedAt = Date.parse(pull.updatedAt);
  if (updatedAt < change.at) throw new StaleRead(missing, change.at);
  // Times are in whole seconds, so two changes can share one. A comment can also move the time while the head lags.
  if ((change.state && updatedAt === change.at) || head.sha === change.before) suspect(missing, change.at);
}

function checkResults(results: Results, known: readonly KnownChange[], suspect: Suspect): Results {
  type Listed = { id: number; conclusion?: string | null; attempt?: number };
  const check = <R extends Listed>(kind: KnownChange["kind"], sha: string, listed: R[]): R[] => {
    for (const change of known) {
      if (change.kind !== kind || !("sha" in change) || change.sha !== sha) continue;
      const result = listed.find(({ id }) => id === change.id);
      const attemptsSince = (result?.attempt ?? 0) - (change.attempt ?? 0);
      if (!result || attemptsSince < 0 || (attemptsSince === 0 && result.conclusion === null))
        suspect(`the latest ${kind}`, change.at);
    }
    return listed;
  };
  return {
    ...results,
    statuses: async (sha) => check("status", sha, await results.statuses(sha)),
    checkRuns: async (sha, appId) =>
      appId ? results.checkRuns(sha, appId) : check("check run", sha, await results.checkRuns(sha)),
    workflowRuns: async (sha) => check("workflow run", sha, await results.workflowRuns(sha)),
  };
}

function checkHistory(history: History, known: readonly KnownChange[], suspect: Suspect): History {
  return {
    ...history,
    tip: async (branch) => {
      const tip = await history.tip(branch);
      for (const change of known) {
        if (!("branch" in change) || change.branch !== branch) continue;
        const isBehind =
          change.kind === "push"
            ? tip === change.before
            : tip !== null && tip !== change.sha && (await history.contains(change.sha, tip));
        if (isBehind) suspect("the latest push", change.at);
      }
      return tip;
    },
  };
}
