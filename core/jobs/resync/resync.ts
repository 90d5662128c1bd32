import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { once } from "../../base/once.js";
import type { Job } from "../../context/job.js";
import { readObserving } from "../../context/read-observing.js";
import { policyAt, type RepoContext } from "../../context/repo-context.js";
import { Ledger } from "../../ledger/ledger.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import { queuedGroups } from "../judge-group.js";
import { enqueueChangedPulls } from "./changed-pulls.js";
import { Fingerprints } from "./fingerprints.js";
import { enqueueComments } from "./missed-comments.js";
import { enqueueMarkers } from "./missed-markers.js";
import { enqueueSuites } from "./missed-suites.js";
import { policyFingerprint } from "./policy-fingerprint.js";
import { enqueuePullsInRotation } from "./pulls-in-rotation.js";
import type { ResyncContext } from "./resync-context.js";

/** Prompts the jobs that lost events would have, the most urgent first. It judges nothing itself. */
export async function resync(context: RepoContext): Promise<void> {
  const { memory, repo } = context;
  const fingerprints = new Fingerprints((await memory?.recall()) ?? {});
  fingerprints.swap("policy", await policyFingerprint(context));
  const resyncContext: ResyncContext = {
    context,
    fingerprints,
    ledger: new Ledger(repo.ledger),
    startedAt: context.now().getTime(),
    open: once(async () => (await repo.pulls.open()).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))),
    enqueueInBackground: (job) => context.enqueue({ ...job, background: true }),
  };

  const enqueuePulls = memory ? enqueueChangedPulls : enqueuePullsInRotation;
  let fault: Failure | null = null;
  for (const part of [enqueueSuites, enqueueMarkers, enqueueGroups, enqueueComments, enqueuePulls]) {
    const outcome = await attempt(() => part(resyncContext));
    if (outcome instanceof Failure) fault ??= outcome;
  }
  // What a failed part did not reach keeps its old stamp, and is compared with that next time.
  await memory?.keep({ ...(fault && fingerprints.before), ...fingerprints.now });
  if (fault) throw fault;
}

/** After a push to the default branch: only a changed policy is worth a resync. */
export async function checkPolicy(context: RepoContext): Promise<void> {
  if ((await context.memory?.recall())?.policy !== (await policyFingerprint(context)))
    context.enqueue({ kind: "resync" });
}

/**
 * A host without memory learns of a new policy from its schedule. That is too late for a gate that is no longer
 * observed, whose old passes let anything merge. If the commit before the push cannot be read, the schedule still comes.
 */
export async function checkObserving(
  context: RepoContext,
  { branch, before }: Extract<Job, { kind: "push" }>,
): Promise<void> {
  if (!context.writes.results || branch !== context.about.defaultBranch || /^0+$/.test(before)) return;
  const earlier = await attempt(() => readObserving(policyAt(context, () => before)));
  if (earlier instanceof Failure) return;
  if (GATES.some((gate) => earlier.gates.includes(gate) !== isObserved(context.policy, gate)))
    context.enqueue({ kind: "resync" });
}

/** A queue is short, and its groups time out, so each is judged at once. */
async function enqueueGroups({ context }: ResyncContext): Promise<void> {
  for (const group of await queuedGroups(context)) context.enqueue(group);
}
