import { randomUUID } from "node:crypto";
import type { Retry } from "../../../schema/generated/ledger-event.js";
import type { RepoContext } from "../../context/repo-context.js";
import { passesOn } from "../../gates/red-marker/read-evidence.js";
import { deadlineOf, RETRY_WAIT_MINUTES } from "../../gates/red-marker/rules/markers.js";
import type { Marker } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { commitPath } from "../../ledger/paths.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import { addFlake } from "../notices/suite-issues.js";
import { writeMarkers } from "./write-markers.js";

interface Ending {
  passed: boolean;
  reason: string;
}

/** Starts the re-runs that markers wait for, and ends each wait that has its answer or has run out of time. */
export async function retryFailures(context: RepoContext): Promise<void> {
  const deadlines: number[] = [];
  for (const marker of (await new Ledger(context.repo.ledger).markers()).open) {
    for (const retry of marker.retrying ?? []) {
      const ending = await advance(context, marker, retry);
      if (ending) await endWait(context, marker, retry, ending);
      else deadlines.push(deadlineOf(retry).getTime());
    }
  }
  if (deadlines.length > 0) context.enqueue({ kind: "retry" }, new Date(Math.min(...deadlines)));
}

/** Null while the answer is still to come. A re-run that fails is recorded like any other failure, not here. */
async function advance(context: RepoContext, { suite, branch }: Marker, retry: Retry): Promise<Ending | null> {
  const { results } = context.repo;
  if (suite && (await passesOn(context, branch, retry.commit, suite)))
    return { passed: true, reason: `${suite} passed its re-run` };
  if (context.now() >= deadlineOf(retry))
    return { passed: false, reason: `no re-run passed within ${RETRY_WAIT_MINUTES} minutes` };

  const run = (await results.workflowRuns(retry.commit)).find(({ id }) => id === retry.run);
  // GitHub refuses while the run's other jobs go on. A later attempt means that it has been re-run already.
  if (run?.attempt !== retry.attempt || run.conclusion === null || !(await claim(context, retry))) return null;
  return (await results.rerunFailedJobs(retry.run))
    ? null
    : {
        passed: false,
        reason: "GitHub refused the re-run. Run teamgate doctor to check for the permission actions: write",
      };
}

/** Whether this job is the one to ask for the re-run. If it then crashes, the wait runs out: none is asked for twice. */
async function claim(context: RepoContext, { run, attempt, commit }: Retry): Promise<boolean> {
  const prefix = `rerun:${run}:${attempt}:`;
  // The random part tells our own write, whose response may be lost, from another process's.
  const source = `${prefix}${randomUUID()}`;
  const claimIn = async (ledger: Ledger): Promise<string | undefined> =>
    (await ledger.events(commitPath(commit))).find((event) => event.source.startsWith(prefix))?.source;
  const saved = await transact(context.repo.ledger, async (ledger) => {
    if (await claimIn(ledger)) return;
    const header = ownHeader(context, commit, source);
    await ledger.add(commitPath(commit), { ...header, type: "run.restarted", run, attempt });
  });
  return (await claimIn(saved)) === source;
}

async function endWait(context: RepoContext, marker: Marker, retry: Retry, { passed, reason }: Ending): Promise<void> {
  const { id, branch, suite } = marker;
  const { run, attempt, commit, jobs, url } = retry;
  const header = ownHeader(context, commit, `retry:${id}:${run}:${attempt}`);
  await writeMarkers(context, async (ledger, followUp) => {
    followUp.push({ kind: "branch", branch }, { kind: "notify" });
    const waits = (await ledger.markers()).open.find((open) => open.id === id)?.retrying ?? [];
    if (!waits.some((wait) => wait.run === run && wait.attempt === attempt)) return;
    if (passed && suite) await addFlake(context, ledger, commit, { branch, suite, jobs, url });
    await ledger.addMarkerEvent(
      passed && waits.length === 1
        ? { ...header, type: "marker.cleared", marker: id, how: "flake", reason }
        : { ...header, type: "marker.retried", marker: id, run, passed, reason },
    );
  });
}
