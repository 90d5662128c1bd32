import { Failure } from "../report/failure.js";
import { isObserved } from "../report/observed.js";
import { GATES } from "../report/verdict.js";
import { attempt } from "./attempt.js";
import type { Job } from "./job.js";
import { queuedGroups } from "./judge-group.js";
import { Ledger } from "./ledger/ledger.js";
import { readObserving } from "./observing.js";
import { once } from "./once.js";
import { promptChangedPulls } from "./resync/changed-pulls.js";
import { promptComments } from "./resync/missed-comments.js";
import { promptMarkers } from "./resync/missed-markers.js";
import { promptSuites } from "./resync/missed-suites.js";
import { policyStamp } from "./resync/policy-stamp.js";
import { promptPullsInTurn } from "./resync/pulls-in-turn.js";
import { Stamps } from "./resync/stamps.js";
import type { Survey } from "./resync/survey.js";
import { policyAt, type Site } from "./site.js";

/** Prompts the jobs that lost events would have, the most urgent first. It judges nothing itself. */
export async function resync(site: Site): Promise<void> {
  const { memory, repo } = site;
  const stamps = new Stamps((await memory?.recall()) ?? {});
  stamps.swap("policy", await policyStamp(site));
  const survey: Survey = {
    site,
    stamps,
    ledger: new Ledger(repo.ledger),
    startedAt: site.now().getTime(),
    open: once(async () => (await repo.pulls.open()).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt))),
    prompt: (job) => site.enqueue({ ...job, background: true }),
  };

  const promptPulls = memory ? promptChangedPulls : promptPullsInTurn;
  let fault: Failure | null = null;
  for (const part of [promptSuites, promptMarkers, promptGroups, promptComments, promptPulls]) {
    const outcome = await attempt(() => part(survey));
    if (outcome instanceof Failure) fault ??= outcome;
  }
  // What a failed part did not reach keeps its old stamp, and is compared with that next time.
  await memory?.keep({ ...(fault && stamps.before), ...stamps.now });
  if (fault) throw fault;
}

/** After a push to the default branch: only a changed policy is worth a resync. */
export async function checkPolicy(site: Site): Promise<void> {
  if ((await site.memory?.recall())?.policy !== (await policyStamp(site))) site.enqueue({ kind: "resync" });
}

/**
 * A host without memory learns of a new policy from its schedule. That is too late for a gate that is no longer
 * observed, whose old passes let anything merge. If the commit before the push cannot be read, the schedule still comes.
 */
export async function checkObserving(site: Site, { branch, before }: Extract<Job, { kind: "push" }>): Promise<void> {
  if (!site.writes.results || branch !== site.about.defaultBranch || /^0+$/.test(before)) return;
  const earlier = await attempt(() => readObserving(policyAt(site, () => before)));
  if (earlier instanceof Failure) return;
  if (GATES.some((gate) => earlier.gates.includes(gate) !== isObserved(site.policy, gate)))
    site.enqueue({ kind: "resync" });
}

/** A queue is short, and its groups time out, so each is judged at once. */
async function promptGroups({ site }: Survey): Promise<void> {
  for (const group of await queuedGroups(site)) site.enqueue(group);
}
