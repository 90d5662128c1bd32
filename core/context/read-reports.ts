import type { Policies } from "../policy/settings.js";
import type { Host } from "./host.js";
import { REAL_RUN_STATUS, type Reports, SUITE_STATUS } from "./rules/check-reports.js";

/** The names of the checks that the review gate may wait for. */
export function awaitedChecks({ done, "real-run": realRun }: Policies): string[] {
  return [...(done.change ?? []), ...(realRun.length > 0 ? [REAL_RUN_STATUS] : [])];
}

/** Reads a commit's statuses and checks. Teamgate's own two names are always statuses, which saves two calls. */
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
  // Workflow runs are read last, so that every check run's workflow is listed, with the event that triggered it.
  return { statuses, checkRuns, workflowRuns: onlyStatuses ? [] : await results.workflowRuns(commit) };
}
