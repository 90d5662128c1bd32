import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { once } from "../../base/once.js";
import type { RepoContext } from "../../context/repo-context.js";
import { freezesByRuleset } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { Ledger } from "../../ledger/ledger.js";
import { queuedGroups } from "../judge-group.js";
import { policyFingerprint } from "./changed-policy.js";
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
  for (const part of [enqueueSuites, enqueueRulesets, enqueueMarkers, enqueueGroups, enqueueComments, enqueuePulls]) {
    const outcome = await attempt(() => part(resyncContext));
    if (outcome instanceof Failure) fault ??= outcome;
  }
  // After a failure, keep the old fingerprints of whatever was not reached, to compare with next time.
  await memory?.keep({ ...(fault && fingerprints.before), ...fingerprints.now });
  if (fault) throw fault;
}

/** A merge queue is short and its groups time out, so they are not judged in the background. */
async function enqueueGroups({ context }: ResyncContext): Promise<void> {
  for (const group of await queuedGroups(context)) context.enqueue(group);
}

/** No webhook reports an edited ruleset, and a new policy may have dropped the setting. */
async function enqueueRulesets({ context, fingerprints, enqueueInBackground }: ResyncContext): Promise<void> {
  if (!context.rulesets) return;
  const { before, now } = fingerprints;
  if (before.policy !== undefined && before.policy !== now.policy) context.enqueue({ kind: "rulesets" });
  // This goes behind the missed suites, one of which may be why a ruleset is on.
  else if (before.policy === undefined || freezesByRuleset(context.policy)) enqueueInBackground({ kind: "rulesets" });
}
