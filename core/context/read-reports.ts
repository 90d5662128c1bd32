import type { Policies } from "../policy/settings.js";
import type { Host } from "./host.js";
import { REAL_RUN_STATUS, type Reports, SUITE_STATUS } from "./rules/check-reports.js";

/** The names that the review gate may wait for on a head. */
export function awaitedChecks({ done, "real-run": realRun }: Policies): string[] {
  return [...(done.change ?? []), ...(realRun.length > 0 ? [REAL_RUN_STATUS] : [])];
}

/** What was reported on a commit under these names. Teamgate's own two are only ever statuses. */
export async function readReports(
  { repo: { results } }: Host,
  commit: string,
  names: readonly string[],
): Promise<Reports> {
  const onlyStatuses = names.every((name) => name === SUITE_STATUS || name === REAL_RUN_STATUS);
  const [statuses, checkRuns] = await Promise.all([
    results.statuses(commit),
    onlyStatuses ? [] : results.checkRuns(commit),
  ]);
  // After the check runs, so that each job's workflow is in the list, and tells whether it ran for a pull request.
  return { statuses, checkRuns, workflowRuns: onlyStatuses ? [] : await results.workflowRuns(commit) };
}
