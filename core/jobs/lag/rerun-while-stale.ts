import { attempt, Failure } from "../../base/failure.js";
import { LONGEST_LAG_MS, StaleRead } from "../../base/stale-read.js";
import type { Host, Judgement } from "../../context/host.js";
import type { Job } from "../../context/job.js";
import { checkReads } from "./check-reads.js";

const SHORTEST_WAIT_MS = 500;

/** Runs a job with its reads checked against the known changes, and schedules it again if one may be out of date. */
export async function rerunWhileStale(
  host: Host,
  job: Job,
  run: (host: Host) => Promise<Judgement | null>,
): Promise<Judgement | null> {
  const stale: StaleRead[] = [];
  const known = (host.knownChanges ?? []).filter(({ at }) => at + LONGEST_LAG_MS > host.now().getTime());
  if (job.kind === "pull" && job.listedAt) known.push({ kind: "pull", number: job.number, at: job.listedAt });
  const repo = checkReads(host.repo, known, (changedAt) => stale.push(new StaleRead("a change", changedAt)));

  const outcome = await attempt(() => run({ ...host, repo }));
  const fault = outcome instanceof Failure ? outcome : outcome?.fault;
  if (fault instanceof StaleRead) stale.push(fault);

  // Read the clock last, because the job's responses set it to GitHub's time.
  const now = host.now().getTime();
  const times = stale.filter(({ until }) => until > now).map((read) => nextTry(read, now));
  if (times.length > 0) host.enqueue({ ...job, awaitsRead: true }, new Date(Math.min(...times)));

  // A read that is still stale after the usual wait is an ordinary failure, which the host reports and retries.
  const isAwaited = fault instanceof StaleRead && fault.until > now;
  if (!(outcome instanceof Failure)) return outcome && isAwaited ? { ...outcome, fault: null } : outcome;
  if (isAwaited) return null;
  throw outcome;
}

/** Waits half as long as the lag has lasted, so a short lag ends quickly and a long one costs few calls. */
function nextTry({ since, until }: StaleRead, now: number): number {
  return now + Math.max(Math.min((now - since) / 2, until - now, LONGEST_LAG_MS / 2), SHORTEST_WAIT_MS);
}
