import { attempt, isRetryable } from "../../base/attempt.js";
import { digestOf } from "../../base/digest.js";
import { Failure } from "../../base/failure.js";
import { once } from "../../base/once.js";
import type { Job } from "../../context/job.js";
import { readObserving } from "../../context/read-observing.js";
import { policyAt, type RepoContext } from "../../context/repo-context.js";
import { Ledger } from "../../ledger/ledger.js";
import { loadPolicy } from "../../policy/load-policy.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import { queuedGroups } from "../judge-group.js";
import { enqueueChangedPulls } from "./changed-pulls.js";
import { enqueueComments } from "./missed-comments.js";
import { enqueueMarkers } from "./missed-markers.js";
import { enqueueSuites } from "./missed-suites.js";
import { enqueuePullsInRotation } from "./pulls-in-rotation.js";
import { Fingerprints, type ResyncContext } from "./resync-context.js";

/** Enqueues the jobs for webhooks that were missed, the most urgent first. It judges nothing itself. */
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
  // After a failure, keep the old fingerprints of whatever was not reached, to compare with next time.
  await memory?.keep({ ...(fault && fingerprints.before), ...fingerprints.now });
  if (fault) throw fault;
}

/** After a push to the default branch: only a changed policy is worth a resync. */
export async function checkPolicy(context: RepoContext): Promise<void> {
  if ((await context.memory?.recall())?.policy !== (await policyFingerprint(context)))
    context.enqueue({ kind: "resync" });
}

/**
 * The Action normally notices a new policy at its next scheduled run. When a gate stops being observed that is too
 * late, as its old passes let anything merge. If the earlier policy cannot be read, the schedule is the fallback.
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

/** A merge queue is short and its groups time out, so they are not judged in the background. */
async function enqueueGroups({ context }: ResyncContext): Promise<void> {
  for (const group of await queuedGroups(context)) context.enqueue(group);
}

/** A digest of every file that makes up the policy, including inherited ones. */
async function policyFingerprint(context: RepoContext): Promise<string> {
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  const tip = await context.tipOf(context.about.defaultBranch);
  if (!tip || context.policyError) return digestOf(context.policyError?.message ?? null);
  const source = policyAt(context, () => tip);
  const texts: string[] = [];
  const noted = (name: string, text: string | null): string | null => {
    texts.push(`${name}\n${text}`);
    return text;
  };
  await loadPolicy({
    read: async (path) => noted(path, await source.read(path)),
    readElsewhere: async (repository, path) => noted(repository, await source.readElsewhere(repository, path)),
  });
  return digestOf([context.about.defaultBranch, texts.sort()]);
}
