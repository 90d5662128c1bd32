import type { Breach, PushBypassed } from "../../../schema/generated/ledger-event.js";
import { isRetryable } from "../../base/failure.js";
import type { Host } from "../../context/host.js";
import type { JobOf } from "../../context/job.js";
import { integrationMatcher, type PolicyInForce, policyInForce } from "../../context/repo-context.js";
import { commitPath } from "../../ledger/paths.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import { WITHHELD } from "../../policy/redact.js";
import { isObserved } from "../../verdict/observed.js";
import { checkName, GATES, type Gate } from "../../verdict/verdict.js";
import { breachesOf } from "./breaches.js";
import { bypassComment, bypassTag } from "./report.js";

/** Keeps one event to a few kilobytes, whatever was pushed. */
const MAX_BREACHES = 30;

/**
 * Records a push that bypassed the required gates, and comments on the commit. A failed status would be mistaken for a
 * failed suite.
 */
export async function auditPush(host: Host, job: JobOf<"audit">): Promise<void> {
  const { repo } = host;
  const { branch, before, after } = job;
  // Most pushes are to working branches, and end here after one call.
  if (!(await repo.pushes.isProtected(branch))) return;
  const inForce = await policyBeforePush(host, job);
  if (!inForce) return;
  const { policy, policyError, redact } = inForce;
  const required = (await repo.requiredChecks(branch)).map((name) => name.toLowerCase());
  const gates = GATES.filter((gate) => required.includes(checkName(gate)));
  const breaches = gates.length > 0 ? await breachesOf({ ...job, host, policy, gates }) : [];
  if (breaches.length === 0) return;

  // If the policy's files could not be read at all, nothing shows what text the team forbids.
  const wasRead = policyError === null || policyError.id === "file-invalid";
  const redactedBranch = wasRead ? redact(branch) : WITHHELD;
  const event: PushBypassed = {
    ...ownHeader(host, after, `push:${before}:${after}:${redactedBranch}`),
    type: "push.bypassed",
    branch: redactedBranch,
    before,
    pusher: job.pusher ?? null,
    breaches: breaches.slice(0, MAX_BREACHES),
  };
  // Whoever bypassed the gates may have broken the ledger too, so comment even if recording fails.
  try {
    await transact(repo.ledger, async (ledger) => {
      const path = commitPath(after);
      if (!(await ledger.events(path)).some(({ source }) => source === event.source)) await ledger.add(path, event);
    });
  } finally {
    const enforced = breaches.filter((breach) => gatesOf(breach, gates).some((gate) => !isObserved(policy, gate)));
    if (enforced.length > 0) await report(host, after, { ...event, breaches: enforced.slice(0, MAX_BREACHES) });
  }
}

/** The required gates that a breach bypassed. */
function gatesOf(breach: Breach, required: readonly Gate[]): readonly Gate[] {
  if (breach.kind === "gate") return [breach.gate];
  return breach.kind === "forbidden" ? ["signatures"] : required;
}

/** The policy that the push had to meet, or null if it had none. A push cannot change its own rules. */
async function policyBeforePush(host: Host, { branch, before }: JobOf<"audit">): Promise<PolicyInForce | null> {
  const { history } = host.repo;
  const { defaultBranch } = await host.repo.about();
  // After a force-push the commit before it may be gone.
  const commit = (branch === defaultBranch && (await history.resolve(before))) || (await history.tip(defaultBranch));
  const inForce = await policyInForce(host, async () => commit);
  if (inForce?.policyError && isRetryable(inForce.policyError)) throw inForce.policyError;
  return inForce && integrationMatcher(inForce.policy.settings, defaultBranch)(branch) ? inForce : null;
}

async function report({ repo }: Host, commit: string, event: PushBypassed): Promise<void> {
  const [self, comments] = await Promise.all([repo.self(), repo.pushes.comments(commit)]);
  if (comments.some(({ login, body }) => login === self && body.startsWith(bypassTag(event.source)))) return;
  await repo.pushes.comment(commit, bypassComment(event));
}
