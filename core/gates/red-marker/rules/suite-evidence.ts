import {
  hasFailed,
  isSameName,
  named,
  notReplaced,
  type Report,
  type Reports,
} from "../../../context/rules/check-reports.js";
import type { Result, WorkflowRun } from "../../../ports/results.js";

export interface Evidence {
  suite: string;
  branch: string;
  passed: boolean;
  /** The same for the same run and attempt, however often it is read. */
  source: string;
  url: string | null;
  /** Whether the run itself names the branch. A status, or another App's check, names only a commit. */
  namesBranch: boolean;
  /** When it ended. */
  at: string;
  /** The workflow run and attempt that reported it. Undefined for a status or another App's check. */
  run: { id: number; attempt: number } | undefined;
  /** The jobs of that run that failed. */
  jobs: string[];
}

/** Keeps a ledger event small when a whole matrix fails. */
const MOST_JOBS = 10;

/** Runs for these events test a pull request's code, even if GitHub lists them under the default branch's tip. */
export const ON_PULL_REQUEST = /^(pull_request.*|merge_group|issue_comment)$/;

/** Whether a suite passed or failed on a branch's commit. Cancelled, skipped and unstarted runs are ignored. */
export function evidenceOf(reports: Reports, suite: string, branch: string): Evidence | null {
  const usable = named(reports, suite).filter(
    ({ run }) => !run || (run.branch === branch && !ON_PULL_REQUEST.test(run.event)),
  );
  const current = notReplaced(withoutUnfinished(usable));
  // Take the newest failure. An older one may already have been cleared, and would hide it.
  const report = current.findLast(hasFailed) ?? current.at(-1);
  if (!report) return null;
  const { run } = report;
  return {
    suite,
    branch,
    passed: report.conclusion === "success",
    source: report.source,
    url: report.url,
    namesBranch: run !== undefined,
    at: report.at,
    run: run && {
      id: run.id,
      attempt: isSameName(report.name, run.name) || isInLatestAttempt(report, run) ? run.attempt : run.attempt - 1,
    },
    jobs: run && hasFailed(report) ? failedJobs(reports, report, run) : [],
  };
}

/** The `source` of a marker's event. One result can count for several branches. */
export function markerSourceOf({ source, branch }: Evidence): string {
  return `${source}:${branch}`;
}

/** GitHub lists the jobs of all attempts together. */
function isInLatestAttempt({ at }: Result, run: WorkflowRun): boolean {
  return run.attempt === 1 || at > run.startedAt;
}

function failedJobs({ checkRuns }: Reports, report: Report, run: WorkflowRun): string[] {
  if (!isSameName(report.name, run.name)) return [report.name];
  const jobs = checkRuns.filter((job) => job.suiteId === run.suiteId && isInLatestAttempt(job, run));
  // A job that reached its time limit is listed as cancelled.
  const failed = jobs.some(hasFailed) ? jobs.filter(hasFailed) : jobs.filter((job) => job.conclusion === "cancelled");
  return [...new Set(failed.map(({ name }) => name))].sort().slice(0, MOST_JOBS);
}

/** A re-run that is under way has not replaced a failure yet, even if some of its jobs have passed. */
function withoutUnfinished(reports: readonly Report[]): Report[] {
  const running = new Set(reports.filter(({ conclusion }) => conclusion === null).map(({ execution }) => execution));
  return reports.filter((report) => hasFailed(report) || !running.has(report.execution));
}
