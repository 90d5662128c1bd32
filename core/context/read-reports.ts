import type { Policies } from "../policy/settings.js";
import type { Result } from "../ports/results.js";
import type { Host } from "./host.js";
import { explainRun } from "./read-run.js";
import { isSameName, REAL_RUN_STATUS, type Reports, SUITE_STATUS } from "./rules/check-reports.js";

/** The names of the checks that the review gate may wait for. */
export function awaitedChecks({ done, "real-run": realRun }: Policies): string[] {
  return [...(done.change ?? []), ...(realRun.length > 0 ? [REAL_RUN_STATUS] : [])];
}

/** Reads a commit's statuses and checks. Teamgate's own two names are always statuses, which saves two calls. */
export async function readReports(
  { repo: { results } }: Host,
  commit: string,
  names: readonly string[] | "all",
): Promise<Reports> {
  if (names !== "all" && names.every((name) => name === SUITE_STATUS || name === REAL_RUN_STATUS))
    return { statuses: await results.statuses(commit), checkRuns: [], workflowRuns: [] };
  const [statuses, checks] = await Promise.all([results.statuses(commit), results.checkRuns(commit)]);
  // Workflow runs are read last, so that every check run's workflow is listed, with the event that triggered it.
  const runs = await results.workflowRuns(commit);

  const isWanted = ({ name }: Result): boolean => names === "all" || names.some((one) => isSameName(one, name));
  const explained = await Promise.all(
    runs.map((run) => {
      const jobs = checks.filter(({ suiteId }) => suiteId === run.suiteId);
      return explainRun(results, { run, jobs }, isWanted);
    }),
  );
  const jobWithId = new Map(explained.flatMap(({ jobs }) => jobs).map((job) => [job.id, job]));
  return {
    statuses,
    checkRuns: checks.map((check) => jobWithId.get(check.id) ?? check),
    workflowRuns: explained.map(({ run }) => run),
  };
}
