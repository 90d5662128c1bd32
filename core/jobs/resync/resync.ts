import { attempt, Failure } from "../../base/failure.js";
import type { Host } from "../../context/host.js";
import { openRepoContext } from "../../context/repo-context.js";
import { branchOfRuleset, freezesByRuleset } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Survey } from "../../ports/activity.js";
import type { Repository } from "../../ports/repository.js";
import { queuedGroups } from "../judge-group.js";
import { policyFingerprint } from "./changed-policy.js";
import { enqueueChangedPulls } from "./changed-pulls.js";
import { enqueueComments } from "./missed-comments.js";
import { enqueueMarkers } from "./missed-markers.js";
import { enqueueSuites } from "./missed-suites.js";
import { Fingerprints, type ResyncContext } from "./resync-context.js";

/** Enqueues the jobs for webhooks that were missed, the most urgent first. It judges nothing itself. */
export async function resync(host: Host): Promise<void> {
  const { resyncState, repo } = host;
  const survey = await repo.activity.survey();
  if (!survey) return resyncWithoutSurvey(host);
  const startedAt = host.now().getTime();
  const context = survey.tip && (await openRepoContext({ ...host, repo: withTips(host, survey) }, survey.about));
  if (!context) return;
  const fingerprints = new Fingerprints((await resyncState?.recall()) ?? {});
  fingerprints.now.policy = await policyFingerprint(context);
  const resyncContext: ResyncContext = {
    context,
    fingerprints,
    ledger: new Ledger(context.repo.ledger),
    startedAt,
    survey,
    enqueueInBackground: (job) => context.enqueue({ ...job, background: true }),
  };

  const parts = [enqueueSuites, enqueueRulesets, enqueueMarkers, enqueueGroups, enqueueComments, enqueueChangedPulls];
  let fault: Failure | null = null;
  for (const part of parts) {
    const outcome = await attempt(() => part(resyncContext));
    if (outcome instanceof Failure) fault ??= outcome;
  }
  // After a failure, keep the old fingerprints of whatever was not reached, to compare with next time.
  await resyncState?.keep({ ...(fault && fingerprints.before), ...fingerprints.now });
  if (fault) throw fault;
}

/** A workflow for signatures alone may read neither checks nor issues. The suites' job fails if it needs them. */
async function resyncWithoutSurvey(host: Host): Promise<void> {
  const context = await openRepoContext(host);
  const tip = await context?.tipOf(context.about.defaultBranch);
  if (!context || !tip) return;
  context.enqueue({ kind: "suites", sha: tip, branches: [context.about.defaultBranch] });
  for (const { number } of await host.repo.pulls.probablyOpen())
    context.enqueue({ kind: "pull", number, background: true });
}

/** Takes the tips from the survey, unless a push was just reported: only the usual reads are checked for lag. */
function withTips({ repo, knownChanges = [] }: Host, { about, tip, ledger }: Survey): Repository {
  if (knownChanges.some((change) => "branch" in change)) return repo;
  const { history } = repo;
  return {
    ...repo,
    history: { ...history, tip: async (branch) => (branch === about.defaultBranch ? tip : history.tip(branch)) },
    ledger: { ...repo.ledger, tip: async () => ledger ?? repo.ledger.tip() },
  };
}

/** A merge queue is short and its groups time out, so they are not judged in the background. */
async function enqueueGroups({ context, survey }: ResyncContext): Promise<void> {
  if (survey.hasMergeGroups) for (const group of await queuedGroups(context)) context.enqueue(group);
}

/** No webhook reports an edited ruleset, and a new policy may have dropped the setting. */
async function enqueueRulesets({ context, fingerprints, enqueueInBackground }: ResyncContext): Promise<void> {
  if (!context.rulesets) return;
  const { before, now } = fingerprints;
  if (before.policy !== undefined && before.policy !== now.policy) context.enqueue({ kind: "rulesets" });
  else if (before.policy === undefined || freezesByRuleset(context.policy)) {
    // Most repositories have no freeze ruleset, which one call shows. The job would make three.
    const listed = await attempt(context.rulesets.list);
    // This goes behind the missed suites, one of which may be why a ruleset is on.
    if (listed instanceof Failure || listed.some(({ name }) => branchOfRuleset(name) !== null))
      enqueueInBackground({ kind: "rulesets" });
  }
}
