import { FAILED, latestOfEach, named, type Reports } from "../../../context/rules/check-reports.js";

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
    ({ conclusion, run }) =>
      ["success", ...FAILED].includes(conclusion ?? "") &&
      (!run || (run.branch === branch && !ON_PULL_REQUEST.test(run.event))),
  );
  const latest = latestOfEach(usable);
  // Take the newest failure. An older one may already have been cleared, and would hide it.
  const report = latest.findLast(({ conclusion }) => conclusion !== "success") ?? latest.at(-1);
  if (!report) return null;
  return {
    suite,
    passed: report.conclusion === "success",
    source: report.source,
    url: report.url,
    namesBranch: report.run !== undefined,
  };
}
