import { once } from "../base/once.js";
import type { Policies } from "../policy/settings.js";
import type { Result, Results, WorkflowRun } from "../ports/results.js";
import type { Host } from "./host.js";
import { hasFailed, isSameName, REAL_RUN_STATUS, type Reports, SUITE_STATUS } from "./rules/check-reports.js";
import type { Posted } from "./rules/gate-at-merge.js";

type RunJob = Reports["checkRuns"][number];

interface RunWithJobs {
  run: WorkflowRun;
  /** The jobs of all its attempts. */
  jobs: readonly RunJob[];
}

/** The jobs that were cancelled first show why a run was. Asking about a whole matrix would cost a call each. */
const FIRST_CANCELLED = 3;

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

export async function readPosted({ repo, writes }: Host, commit: string): Promise<Posted> {
  const [statuses, checkRuns] = await Promise.all([repo.results.statuses(commit), repo.results.checkRuns(commit)]);
  const appId = writes.results?.as === "checks" ? writes.results.appId : null;
  return { statuses, checkRuns, login: await repo.self(), appId };
}

/**
 * Adds what GitHub's lists leave out: which attempt a job belongs to, whether a cancelled job ran out of time, and what
 * a run said before a re-run that says nothing. A run with one attempt and no cancelled job needs no call.
 */
async function explainRun(
  results: Results,
  { run, jobs }: RunWithJobs,
  isWanted: (result: Result) => boolean,
): Promise<RunWithJobs> {
  const attempts = once(async () => new Map(await results.attemptsOfJobs(run.id)));
  const ranOutOfTime = async ({ id, conclusion, annotated }: RunJob): Promise<boolean> =>
    conclusion === "cancelled" && annotated && results.ranOutOfTime(id);

  const explainAttempt = async (attempt: number): Promise<WorkflowRun> => {
    const conclusion = attempt === run.attempt ? run.conclusion : await results.conclusionOfAttempt(run.id, attempt);
    if (conclusion === "cancelled") {
      const attemptOf = run.attempt > 1 ? await attempts() : null;
      const cancelled = jobs
        .filter((job) => job.conclusion === "cancelled" && (!attemptOf || attemptOf.get(job.id) === attempt))
        .sort((a, b) => a.at.localeCompare(b.at));
      for (const job of cancelled.slice(0, FIRST_CANCELLED))
        if (await ranOutOfTime(job)) return { ...run, attempt, conclusion: "timed_out" };
    }
    const saysSomething = conclusion === null || conclusion === "success" || hasFailed({ conclusion });
    return saysSomething || attempt === 1 ? { ...run, attempt, conclusion } : explainAttempt(attempt - 1);
  };

  const wanted = jobs.filter(isWanted);
  const hasTwins = new Set(wanted.map(({ name }) => name.toLowerCase())).size < wanted.length;
  const explainJob = async (job: RunJob): Promise<RunJob> => ({
    ...job,
    ...(hasTwins && { attempt: (await attempts()).get(job.id) ?? null }),
    ...((await ranOutOfTime(job)) && { conclusion: "timed_out" }),
  });
  return {
    run: isWanted(run) ? await explainAttempt(run.attempt) : run,
    jobs: await Promise.all(wanted.map(explainJob)),
  };
}
