import { attempt } from "../../base/failure.js";
import { firstFault } from "../../base/write-postponed.js";
import type { Host } from "../../context/host.js";
import type { JobOf } from "../../context/job.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Assessment } from "../../gates/index.js";
import { redactedMarker } from "../../gates/red-marker/report.js";
import { waitsForPerson } from "../../gates/review/rules/author-response.js";
import { blocks } from "../../gates/review/rules/findings.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Pull } from "../../ports/pulls.js";
import { isObserved } from "../../verdict/observed.js";
import { checkName } from "../../verdict/verdict.js";
import { lastResults } from "../publish.js";
import { inspectPull } from "../pull/inspect-pull.js";
import { type Notice, postOnce, untoldTopics } from "./post-once.js";
import { awaitedReviewNotice, findingsNotice, reminderNotice, soleSuspectNotice } from "./report.js";
import { reportFlakyJobs } from "./suite-issues.js";

const REMINDER_AFTER_MS = 2 * 3_600_000;
const REVIEW_AWAITED_MS = 24 * 3_600_000;
const AT_ONCE = new Date(0);

type Judged = Pick<Assessment, "verdicts" | "review"> & { ledger: Ledger };

/** Posts the notices that are due about one pull request, or else about the markers and flaky jobs. */
export async function notify(context: RepoContext, { number }: JobOf<"notify">): Promise<void> {
  if (!number && isObserved(context.policy, "red-marker")) return;
  const notices = number ? await pullNotices(context, number) : await markerNotices(context);
  const later: number[] = [];
  const outcomes: unknown[] = [];
  for (const notice of notices) {
    const next = notice.due > context.now() ? notice.due : await attempt(() => postOnce(context, notice));
    if (next instanceof Date) later.push(next.getTime());
    outcomes.push(next);
  }
  if (later.length > 0) context.enqueue({ kind: "notify", number }, new Date(Math.min(...later)));
  if (!number && context.policy.settings.policies["red-retries"] > 0) await reportFlakyJobs(context);
  const fault = firstFault(outcomes);
  if (fault) throw fault;
}

async function pullNotices(context: RepoContext, number: number): Promise<Notice[]> {
  const pull = await context.repo.pulls.get(number);
  if (pull?.state !== "open") return [];
  const assessment = await inspectPull(context, pull, ["review"]);
  if (assessment.fault) throw assessment.fault;
  const notice = await reviewNotice(context, pull, assessment);
  return notice ? [notice] : [];
}

async function markerNotices(context: RepoContext): Promise<Notice[]> {
  const { policy } = context;
  if (policy.settings.notify.length === 0) return [];
  const notices: Notice[] = [];
  for (const stored of (await new Ledger(context.repo.ledger).markers()).open) {
    const marker = redactedMarker(stored, context.redact);
    const { id, issue, since, merges: [suspect, ...others] = [] } = marker;
    if (issue === null || marker.freeze) continue;
    // Two suites that fail on one merge raise two markers, so the topic names the merge.
    if (marker.suite && suspect && others.length === 0) {
      const blocks = soleSuspectNotice(marker, suspect, policy);
      notices.push({ thread: suspect.pull, topics: [`suspect:${suspect.commit}`], blocks, due: AT_ONCE });
    }
    if (!marker.claimed_by) {
      const due = new Date(Date.parse(since) + REMINDER_AFTER_MS);
      notices.push({ thread: issue, topics: [`unclaimed:${id}`], blocks: reminderNotice(marker, policy), due });
    }
  }
  return notices;
}

/** What the accounts under `notify` have yet to be told about a pull request's review, and when. */
async function reviewNotice(context: RepoContext, pull: Pull, judged: Judged): Promise<Notice | null> {
  const { policy } = context;
  const { review, verdicts, ledger } = judged;
  if (!review || policy.settings.notify.length === 0 || isObserved(policy, "review")) return null;
  const { revision } = review;
  const thread = pull.number;
  const isUntold = async (topics: string[]): Promise<boolean> =>
    (await untoldTopics(ledger, { thread, topics })).length > 0;

  if (revision && waitsForPerson(revision)) {
    const how = revision.kind === "declined" ? "declined" : "stalled";
    const ids = revision.kind === "declined" ? revision.findings : review.findings.filter(blocks).map(({ id }) => id);
    const topics = ids.map((id) => `${how}:${id}`);
    return (await isUntold(topics)) ? { thread, topics, blocks: findingsNotice(how, ids, policy), due: AT_ONCE } : null;
  }

  const state = verdicts.find(({ gate }) => gate === "review")?.state;
  const lacksReview = review.reviewsMissing + review.awaitingOwner.length + review.refusedReviews.length > 0;
  // After the author has revised, the findings wait for their finder to review again.
  const awaitsReview = state === "waiting" ? lacksReview : state === "refused" && revision?.kind === "revised";
  const topics = ["review-awaited"];
  if (!awaitsReview || pull.draft || !(await isUntold(topics))) return null;
  const due = new Date((await lastResultTime(context, pull.head.sha)) + REVIEW_AWAITED_MS);
  return { thread, topics, blocks: awaitedReviewNotice(policy), due };
}

/** A result is written only when it changes, so its time is when the wait began. One too new to be listed counts from now. */
async function lastResultTime(host: Host, commit: string): Promise<number> {
  const last = lastResults(host, commit);
  const posted = await (host.writes.results?.as === "checks" ? last.runs() : last.statuses());
  return Date.parse(posted.find(({ name }) => name === checkName("review"))?.at ?? "") || host.now().getTime();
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
