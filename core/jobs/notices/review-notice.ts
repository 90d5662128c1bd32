import type { RepoContext } from "../../context/repo-context.js";
import type { Assessment } from "../../gates/index.js";
import { blocks } from "../../gates/review/rules/findings.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { Pull } from "../../ports/pulls.js";
import { isObserved } from "../../verdict/observed.js";
import { checkName } from "../../verdict/verdict.js";
import { type Notice, untoldTopics } from "./post-once.js";
import { awaitedReviewNotice, findingsNotice } from "./report.js";

const REVIEW_AWAITED_MS = 24 * 3_600_000;

export type TimedNotice = Notice & { due: Date };

type Judged = Pick<Assessment, "verdicts" | "review"> & { ledger: Ledger };

/** What the accounts under `notify` have yet to be told about a pull request's review, and when. */
export async function reviewNotice(context: RepoContext, pull: Pull, judged: Judged): Promise<TimedNotice | null> {
  const { policy } = context;
  const { review, verdicts, ledger } = judged;
  if (!review || policy.settings.notify.length === 0 || isObserved(policy, "review")) return null;
  const { revision } = review;
  const isUntold = async (notice: Notice): Promise<boolean> => (await untoldTopics(ledger, notice)).length > 0;

  if (revision && revision.kind !== "awaited" && revision.kind !== "revised") {
    const how = revision.kind === "declined" ? "declined" : "stalled";
    const ids = revision.kind === "declined" ? revision.findings : review.findings.filter(blocks).map(({ id }) => id);
    const topics = ids.map((id) => `${how}:${id}`);
    const notice = { thread: pull.number, topics, blocks: findingsNotice(how, ids, policy) };
    return (await isUntold(notice)) ? { ...notice, due: new Date(0) } : null;
  }

  const state = verdicts.find(({ gate }) => gate === "review")?.state;
  const lacksReview = review.reviewsMissing + review.awaitingOwner.length + review.refusedReviews.length > 0;
  // After the author has revised, the findings wait for their finder to review again.
  const awaitsReview = state === "waiting" ? lacksReview : state === "refused" && revision?.kind === "revised";
  const notice = { thread: pull.number, topics: ["review-awaited"], blocks: awaitedReviewNotice(policy) };
  if (!awaitsReview || pull.draft || !(await isUntold(notice))) return null;
  return { ...notice, due: new Date((await lastResultTime(context, pull.head.sha)) + REVIEW_AWAITED_MS) };
}

/** A result is written only when it changes, so its time is when the wait began. One too new to be listed counts from now. */
async function lastResultTime({ repo, writes, now }: RepoContext, commit: string): Promise<number> {
  const posted =
    writes.results?.as === "checks"
      ? await repo.results.checkRuns(commit, writes.results.appId)
      : await repo.results.statuses(commit);
  return Date.parse(posted.find(({ name }) => name === checkName("review"))?.at ?? "") || now().getTime();
}

/**
 * Enqueues the job that posts a pull request's notice, for when it is due, and returns whether there is one. Call it
 * after the results are posted.
 */
export async function enqueueReviewNotice(context: RepoContext, pull: Pull, judged: Judged): Promise<boolean> {
  const notice = await reviewNotice(context, pull, judged);
  if (notice)
    context.enqueue({ kind: "notify", number: pull.number }, notice.due > context.now() ? notice.due : undefined);
  return notice !== null;
}
