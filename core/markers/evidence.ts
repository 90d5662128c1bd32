interface Result {
  id: number;
  name: string;
  url: string | null;
  at: string;
}

export interface Status extends Result {
  state: string;
  description: string;
  creator: string;
}

export interface CheckRun extends Result {
  appId: number;
  suiteId: number;
  /** Its title. */
  description: string;
  /** Null until it completes. */
  conclusion: string | null;
  externalId: string;
  annotated: boolean;
}

export interface WorkflowRun extends Result {
  attempt: number;
  workflowId: number;
  suiteId: number;
  event: string;
  /** Null for a fork's branch, whatever it is called. */
  branch: string | null;
  conclusion: string | null;
}

export const SUITE_STATUS = "teamgate/suite";
export const REAL_RUN_STATUS = "teamgate/real-run";

/** Everything reported on one commit. */
export interface Reports {
  statuses: readonly Status[];
  checkRuns: readonly CheckRun[];
  workflowRuns: readonly WorkflowRun[];
}

export interface Evidence {
  suite: string;
  passed: boolean;
  /** The same for the same run and attempt, however often it is read. */
  source: string;
  url: string | null;
  /** Whether the run itself names the branch. A status, or another App's check, names only a commit. */
  namesBranch: boolean;
}

interface Report extends Result {
  /** Reports from one producer replace each other. */
  producer: string;
  source: string;
  conclusion: string | null;
  run: WorkflowRun | undefined;
}

const FAILED = ["failure", "timed_out"];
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

/** Where a named check stands on a pull request's head. Only success passes: a skipped check proved nothing. */
export function checkState(reports: Reports, name: string): "passed" | "failed" | "missing" {
  const conclusions = latestOfEach(named(reports, name)).map(({ conclusion }) => conclusion ?? "");
  if (conclusions.some((conclusion) => FAILED.includes(conclusion))) return "failed";
  return conclusions.length > 0 && conclusions.every((conclusion) => conclusion === "success") ? "passed" : "missing";
}

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

function named({ statuses, checkRuns, workflowRuns }: Reports, name: string): Report[] {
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
function latestOfEach(reports: readonly Report[]): Report[] {
  const oldestFirst = reports.toSorted((a, b) => a.at.localeCompare(b.at) || a.id - b.id);
  const latest = new Map(oldestFirst.map((report) => [report.producer, report]));
  return oldestFirst.filter((report) => latest.get(report.producer) === report);
}
