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
/** These test a pull request's code, even where they are filed under the default branch's tip. */
export const ON_PULL_REQUEST = /^(pull_request.*|merge_group|issue_comment)$/;

/** What a commit's reports say of a suite on a branch. Cancelled, skipped and could-not-start say nothing. */
export function evidenceOf(reports: Reports, suite: string, branch: string): Evidence | null {
  const usable = named(reports, suite).filter(
    ({ conclusion, run }) =>
      ["success", ...FAILED].includes(conclusion ?? "") &&
      (!run || (run.branch === branch && !ON_PULL_REQUEST.test(run.event))),
  );
  const latest = latestOfEach(usable);
  // The newest failure, or an older one that was cleared would hide it.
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
