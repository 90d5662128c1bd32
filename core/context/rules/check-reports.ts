import type { CheckRun, Result, Status, WorkflowRun } from "../../ports/results.js";

export const SUITE_STATUS = "teamgate/suite";
export const REAL_RUN_STATUS = "teamgate/real-run";

/** Everything reported on one commit. */
export interface Reports {
  statuses: readonly Status[];
  checkRuns: readonly CheckRun[];
  workflowRuns: readonly WorkflowRun[];
}

export interface Report extends Result {
  /** The workflow or App that reported it. Its later report replaces its earlier one. */
  producer: string;
  source: string;
  conclusion: string | null;
  run: WorkflowRun | undefined;
}

export const FAILED = ["failure", "timed_out"];

/** The state of a named check on a pull request's head. Only success passes: a skipped check tested nothing. */
export function checkState(reports: Reports, name: string): "passed" | "failed" | "missing" {
  const conclusions = latestOfEach(named(reports, name)).map(({ conclusion }) => conclusion ?? "");
  if (conclusions.some((conclusion) => FAILED.includes(conclusion))) return "failed";
  return conclusions.length > 0 && conclusions.every((conclusion) => conclusion === "success") ? "passed" : "missing";
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function named({ statuses, checkRuns, workflowRuns }: Reports, name: string): Report[] {
  const runOf = new Map(workflowRuns.map((run) => [run.suiteId, run]));
  const ofWorkflows = workflowRuns.filter((run) => isSameName(run.name, name));
  const reports: Report[] = [
    ...ofWorkflows.map((run) => ({
      ...run,
      run,
      producer: `workflow ${run.workflowId}`,
      source: `run:${run.id}:${run.attempt}`,
    })),
    ...statuses.map((status) => ({
      ...status,
      run: undefined,
      conclusion: status.state,
      producer: "status",
      source: `status:${status.id}`,
    })),
    ...checkRuns.flatMap((check): Report[] => {
      const run = runOf.get(check.suiteId);
      // A job named like its workflow is the same run, and must not count twice.
      if (run && isSameName(run.name, name)) return [];
      return [
        {
          ...check,
          run,
          producer: run ? `workflow ${run.workflowId}` : `app ${check.appId}`,
          source: `check:${check.id}`,
        },
      ];
    }),
  ];
  return reports.filter((report) => isSameName(report.name, name));
}

/** Oldest first. */
export function latestOfEach(reports: readonly Report[]): Report[] {
  const oldestFirst = reports.toSorted((a, b) => a.at.localeCompare(b.at) || a.id - b.id);
  const latest = new Map(oldestFirst.map((report) => [report.producer, report]));
  return oldestFirst.filter((report) => latest.get(report.producer) === report);
}
