import { hasFailed, named, notReplaced, type Report, type Reports } from "../../../context/rules/check-reports.js";

export interface Evidence {
  suite: string;
  passed: boolean;
  /** The same for the same run and attempt, however often it is read. */
  source: string;
  url: string | null;
  /** Whether the run itself names the branch. A status, or another App's check, names only a commit. */
  namesBranch: boolean;
}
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
  return {
    suite,
    passed: report.conclusion === "success",
    source: report.source,
    url: report.url,
    namesBranch: report.run !== undefined,
  };
}

/** A re-run that is under way has not replaced a failure yet, even if some of its jobs have passed. */
function withoutUnfinished(reports: readonly Report[]): Report[] {
  const running = new Set(reports.filter(({ conclusion }) => conclusion === null).map(({ execution }) => execution));
  return reports.filter((report) => hasFailed(report) || !running.has(report.execution));
}
