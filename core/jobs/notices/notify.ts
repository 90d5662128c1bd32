import { attempt } from "../../base/attempt.js";
import { firstFault } from "../../base/write-postponed.js";
import type { Job } from "../../context/job.js";
import type { RepoContext } from "../../context/repo-context.js";
import { redactedMarker } from "../../gates/red-marker/report.js";
import { Ledger } from "../../ledger/ledger.js";
import { isObserved } from "../../verdict/observed.js";
import { inspectPull } from "../pull/inspect-pull.js";
import { reportFlakyJobs } from "./flaky-jobs.js";
import { postOnce } from "./post-once.js";
import { reminderNotice, soleSuspectNotice } from "./report.js";
import { reviewNotice, type TimedNotice } from "./review-notice.js";

const REMINDER_AFTER_MS = 2 * 3_600_000;

/** Posts the notices that are due about one pull request, or else about the markers and flaky jobs. */
export async function notify(context: RepoContext, { number }: Extract<Job, { kind: "notify" }>): Promise<void> {
  if (context.policyError || (!number && isObserved(context.policy, "red-marker"))) return;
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

async function pullNotices(context: RepoContext, number: number): Promise<TimedNotice[]> {
  const pull = await context.repo.pulls.get(number);
  if (pull?.state !== "open") return [];
  const assessment = await inspectPull(context, pull, ["review"]);
  if (assessment.fault) throw assessment.fault;
  const notice = await reviewNotice(context, pull, assessment);
  return notice ? [notice] : [];
}

async function markerNotices(context: RepoContext): Promise<TimedNotice[]> {
  const { policy } = context;
  if (policy.settings.notify.length === 0) return [];
  const notices: TimedNotice[] = [];
  for (const stored of (await new Ledger(context.repo.ledger).markers()).open) {
    const marker = redactedMarker(stored, context.redact);
    const { id, issue, since, merges: [suspect, ...others] = [] } = marker;
    if (issue === null || marker.freeze) continue;
    // Two suites that fail on one merge raise two markers, so the topic names the merge.
    if (marker.suite && suspect && others.length === 0) {
      const blocks = soleSuspectNotice(marker, suspect, policy);
      notices.push({ thread: suspect.pull, topics: [`suspect:${suspect.commit}`], blocks, due: new Date(0) });
    }
    if (!marker.claimed_by) {
      const due = new Date(Date.parse(since) + REMINDER_AFTER_MS);
      notices.push({ thread: issue, topics: [`unclaimed:${id}`], blocks: reminderNotice(marker, policy), due });
    }
  }
  return notices;
}
