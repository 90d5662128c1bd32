import { once } from "../base/once.js";
import type { Result, Results, WorkflowRun } from "../ports/results.js";
import { hasFailed, type Reports } from "./rules/check-reports.js";

type Job = Reports["checkRuns"][number];

interface RunWithJobs {
  run: WorkflowRun;
  /** The jobs of all its attempts. */
  jobs: readonly Job[];
}

/** The jobs that were cancelled first show why a run was. Asking about a whole matrix would cost a call each. */
const FIRST_CANCELLED = 3;

/**
 * Adds what GitHub's lists leave out: which attempt a job belongs to, whether a cancelled job ran out of time, and what
 * a run said before a re-run that says nothing. A run with one attempt and no cancelled job needs no call.
 */
export async function explainRun(
  results: Results,
  { run, jobs }: RunWithJobs,
  isWanted: (result: Result) => boolean,
): Promise<RunWithJobs> {
  const attempts = once(async () => new Map(await results.attemptsOfJobs(run.id)));
  const ranOutOfTime = async ({ id, conclusion, annotated }: Job): Promise<boolean> =>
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
  const explainJob = async (job: Job): Promise<Job> => ({
    ...job,
    ...(hasTwins && { attempt: (await attempts()).get(job.id) ?? null }),
    ...((await ranOutOfTime(job)) && { conclusion: "timed_out" }),
  });
  return {
    run: isWanted(run) ? await explainAttempt(run.attempt) : run,
    jobs: await Promise.all(wanted.map(explainJob)),
  };
}
