import { setTimeout as sleep } from "node:timers/promises";
import type { Meter } from "../core/adapters/github/meter.js";
import { attempt, Failure } from "../core/base/failure.js";
import type { Host, Judgement } from "../core/context/host.js";
import { isBulk, type Job } from "../core/context/job.js";
import { NO_WRITES, withWrites } from "../core/context/writes.js";
import { runJob } from "../core/jobs/run-job.js";

/** A job enqueues itself again when the ledger changed under it. Past this limit, it is left to the next event. */
const MAX_RUNS_OF_ONE_JOB = 10;

/** A repository's workflows share 1,000 calls an hour. A resync's jobs use at most this many, and leave this many. */
const BACKGROUND_CALLS = 400;
const RESERVED_CALLS = 200;

export interface RunResult {
  /** The latest judgement of the pull request or commit that the initial jobs named. */
  judgement: Judgement | null;
  faults: Failure[];
  /** How many background jobs were skipped to stay within the API budget. */
  left: number;
}

/** Runs jobs and those they enqueue, one at a time, the long ones last. A failure does not stop the rest. */
export async function runJobs(
  base: Omit<Host, "enqueue">,
  first: readonly Job[],
  meter: Meter,
  mayWrite: (job: Job) => Promise<boolean>,
): Promise<RunResult> {
  const waiting = new Map<string, Job>();
  const runs = new Map<string, number>();
  /** When each job that waits for a read may run, on this machine's clock. */
  const due = new Map<string, number>();
  const enqueue = (job: Job, at?: Date): void => {
    // Other delayed jobs are dropped: the scheduled workflow covers them.
    if (at && !job.awaitsRead) return;
    const key = JSON.stringify(job);
    waiting.set(key, job);
    if (at) due.set(key, Date.now() + at.getTime() - base.now().getTime());
  };
  for (const job of first) enqueue(job);

  const outcome: RunResult = { judgement: null, faults: [], left: 0 };
  let spent = 0;
  for (let next = nextJob(waiting); next; next = nextJob(waiting)) {
    const [key, job] = next;
    waiting.delete(key);
    runs.set(key, (runs.get(key) ?? 0) + 1);
    if (job.awaitsRead) await sleep(Math.max((due.get(key) ?? 0) - Date.now(), 0));
    else if ((runs.get(key) ?? 0) > MAX_RUNS_OF_ONE_JOB) continue;
    if (job.background && (spent >= BACKGROUND_CALLS || (meter.quota?.remaining ?? Infinity) < RESERVED_CALLS)) {
      outcome.left += 1;
      continue;
    }
    const before = meter.spent;
    const host = (await mayWrite(job)) ? base : { ...base, ...withWrites(base.repo, NO_WRITES) };
    const result = await attempt(() => runJob({ ...host, enqueue }, job));
    if (job.background) spent += meter.spent - before;
    const fault = result instanceof Failure ? result : result?.fault;
    if (fault) outcome.faults.push(fault);
    if (result && !(result instanceof Failure) && first.some((named) => isAbout(named, result)))
      outcome.judgement = result;
  }
  return outcome;
}

function nextJob(waiting: ReadonlyMap<string, Job>): [string, Job] | undefined {
  const all = [...waiting];
  const entries = all.filter(([, job]) => !job.awaitsRead);
  const foreground = entries.filter(([, job]) => !job.background);
  return foreground.find(([, job]) => !isBulk(job)) ?? foreground[0] ?? entries[0] ?? all[0];
}

function isAbout(job: Job, { pull, commit }: Judgement): boolean {
  if (job.kind === "pull") return job.number === pull;
  return job.kind === "push" ? job.after === commit : "sha" in job && job.sha === commit;
}
