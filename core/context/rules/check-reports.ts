import { groupBy } from "../../base/lists.js";
import type { CheckRun, Result, Status, WorkflowRun } from "../../ports/results.js";

export const SUITE_STATUS = "teamgate/suite";
export const REAL_RUN_STATUS = "teamgate/real-run";

/** Everything reported on one commit. */
export interface Reports {
  statuses: readonly Status[];
  /** `attempt` is set for the jobs of a workflow run where it matters, and is null for a check that is no job. */
  checkRuns: readonly (CheckRun & { attempt?: number | null })[];
  workflowRuns: readonly WorkflowRun[];
}

export interface Report extends Result {
  /** The workflow or App that reported it. Each one that uses the name has to pass. */
  producer: string;
  /** Reports are re-runs of each other only within one series. */
  series: string;
  /** The same for jobs that ran side by side, in one attempt of a run. */
  execution: string;
  source: string;
  /** Null while it is running. */
  conclusion: string | null;
  run: WorkflowRun | undefined;
}

const FAILED = ["failure", "timed_out"];

export function hasFailed({ conclusion }: Pick<Report, "conclusion">): boolean {
  return FAILED.includes(conclusion ?? "");
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

/** The state of a named check on a pull request's head. Only success passes: a skipped check tested nothing. */
export function checkState(reports: Reports, name: string): "passed" | "failed" | "missing" {
  const all = named(reports, name);
  const current = notReplaced(all);
  if (current.some(hasFailed)) return "failed";
  const passed = new Set(current.map(({ producer }) => producer));
  const isComplete = current.length > 0 && current.every(({ conclusion }) => conclusion === "success");
  return isComplete && all.every(({ producer }) => passed.has(producer)) ? "passed" : "missing";
}

/**
 * What the latest execution of each series passed, failed or is still running, in the order in which they ended.
 * An execution that says nothing, such as a cancelled one, replaces nothing. `reports` are ordered as by `named`.
 */
export function notReplaced(reports: readonly Report[]): Report[] {
  const latest = new Map<string, Report[]>();
  for (const together of groupBy(reports, ({ execution }) => execution).values()) {
    const telling = together.filter((report) => hasFailed(report) || ["success", null].includes(report.conclusion));
    // A job's pass does not speak for a job of the same name that was cancelled beside it.
    const isCutShort =
      together.some(({ conclusion }) => conclusion === "cancelled") &&
      telling.every(({ conclusion }) => conclusion === "success");
    if (telling[0] && !isCutShort) latest.set(telling[0].series, telling);
  }
  return [...latest.values()].flat().sort((a, b) => a.at.localeCompare(b.at) || a.id - b.id);
}

/** The reports with this name. Those of one series are in the order in which they began. */
export function named({ statuses, checkRuns, workflowRuns }: Reports, name: string): Report[] {
  const hasName = (result: Result): boolean => isSameName(result.name, name);
  const runOf = new Map(workflowRuns.map((run) => [run.suiteId, run]));
  const reports = [
    ...workflowRuns.filter(hasName).map(reportOfRun),
    ...reportsOfStatuses(statuses.filter(hasName)),
    ...checkRuns.filter(hasName).flatMap((check) => {
      const run = runOf.get(check.suiteId);
      // A job named like its workflow is the same run, and must not count twice.
      return run && hasName(run) ? [] : reportOfCheck(check, run);
    }),
  ];
  const startOf = ({ run }: Report): string => run?.startedAt ?? "";
  return reports.sort(
    (a, b) => startOf(a).localeCompare(startOf(b)) || (a.run?.id ?? 0) - (b.run?.id ?? 0) || a.id - b.id,
  );
}

function reportOfRun(run: WorkflowRun): Report {
  const [producer, source] = [`workflow ${run.workflowId}`, `run:${run.id}:${run.attempt}`];
  return { ...run, run, producer, series: `${producer} ${run.event}`, execution: source, source };
}

function reportOfCheck(check: Reports["checkRuns"][number], run: WorkflowRun | undefined): Report {
  const source = `check:${check.id}`;
  const producer = run ? `workflow ${run.workflowId}` : `app ${check.appId}`;
  const execution = run && check.attempt !== null ? `run:${run.id}:${check.attempt}` : source;
  return { ...check, run, producer, series: run ? `${producer} ${run.event}` : producer, execution, source };
}

/** `statuses` have one name, and the newest is first. */
function reportsOfStatuses(statuses: readonly Status[]): Report[] {
  return statuses.flatMap((status, index) => {
    const isUnfinished = status.state !== "success" && status.state !== "failure";
    // One account may announce a check and another finish it, so only the newest status can be unfinished.
    if (isUnfinished && index > 0) return [];
    // Teamgate's own two statuses come from its CLI, whoever runs it.
    const isOwn = [SUITE_STATUS, REAL_RUN_STATUS].some((own) => isSameName(own, status.name));
    const source = `status:${status.id}`;
    const series = `status ${isOwn ? "" : status.creator}`;
    // An error does not undo a failure, and GitHub does not count the pass before it.
    const isError = status.state === "error";
    const report = { ...status, run: undefined, producer: "status", execution: source, source };
    return { ...report, series: isError ? source : series, conclusion: isUnfinished ? null : status.state };
  });
}
