import { attempt, attemptOrRetry, Failure } from "../../base/failure.js";
import type { Host } from "../../context/host.js";
import type { RepoContext } from "../../context/repo-context.js";
import {
  admissionIn,
  agrees,
  branchOfRuleset,
  freezesByRuleset,
  requiredAdmission,
  requiring,
  type SuiteFailure,
} from "../../gates/red-marker/rules/freeze-ruleset.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Results } from "../../ports/results.js";
import { isAdmissionName } from "../../verdict/verdict.js";

/** The status that a branch's ruleset must require. Null switches it off, and undefined leaves it as it is. */
type Wanted = (branch: string) => string | null | undefined;

/** Makes each freeze ruleset agree with the ledger. While the ledger is unreadable, none is lifted. */
export async function updateRulesets(context: RepoContext): Promise<void> {
  if (!freezesByRuleset(context.policy)) return switchRulesetsOff(context);
  const log = await attemptOrRetry(() => new Ledger(context.repo.ledger).markers());
  const unrecorded = await context.listUnrecorded();
  const wrote = await writeRulesets(context, (branch) => {
    if (!context.isIntegration(branch)) return null;
    if (log instanceof Failure) return requiredAdmission(branch, [], unrecorded) ?? undefined;
    return requiredAdmission(branch, log.open, unrecorded);
  });
  // An issue that was opened meanwhile says that the ruleset is off.
  if (wrote) context.enqueue({ kind: "tracking" });
}

export async function switchRulesetsOff(host: Host): Promise<void> {
  await writeRulesets(host, () => null);
}

/**
 * Blocks the branches of failures that are about to be recorded. An error is not thrown, so that the markers and
 * their statuses still follow. The `rulesets` job tries again, and reports it.
 */
export async function blockAtOnce(context: RepoContext, failures: readonly SuiteFailure[]): Promise<void> {
  if (failures.length === 0) return;
  await attempt(() =>
    writeRulesets(context, (branch) =>
      context.isIntegration(branch) ? (requiredAdmission(branch, [], failures) ?? undefined) : undefined,
    ),
  );
}

/** While a ruleset blocks the branch, its statuses only explain why, so they give up their place in the write budget. */
export async function withUrgencyFor(context: RepoContext, branch: string): Promise<RepoContext> {
  if (!context.rulesets || !freezesByRuleset(context.policy)) return context;
  const required = await attempt(() => context.repo.requiredChecks(branch));
  if (required instanceof Failure || !required.some(isAdmissionName)) return context;
  const { results } = context.repo;
  // The ruleset does not stop a pull request from the branch, whose head is its tip.
  const tip = await context.tipOf(branch);
  const postStatus: Results["postStatus"] = (commit, status) =>
    results.postStatus(commit, commit === tip || isAdmissionName(status.name) ? status : { ...status, revokes: false });
  return { ...context, repo: { ...context.repo, results: { ...results, postStatus } } };
}

/** Returns whether it wrote any. One that fails does not stop the others. */
async function writeRulesets({ rulesets, writes: { results } }: Host, wanted: Wanted): Promise<boolean> {
  if (!rulesets || results?.as !== "checks") return false;
  const write = async (id: number, branch: string, required: string | null): Promise<boolean> => {
    const now = await rulesets.get(id);
    const isPinned = required === null || admissionIn(now)?.integration_id === results.appId;
    if (isPinned && agrees(now, branch, required)) return false;
    const next = required ? requiring(now, branch, { context: required, integration_id: results.appId }) : now;
    await rulesets.save({ ...next, isActive: required !== null });
    return true;
  };
  const listed = await attemptOrRetry(rulesets.list);
  const outcomes: (boolean | Failure)[] = [];
  // A private repository on the free plan has no rulesets, and says so with a 403.
  for (const { id, name } of listed instanceof Failure ? [] : listed) {
    const branch = branchOfRuleset(name);
    const required = branch === null ? undefined : wanted(branch);
    if (branch !== null && required !== undefined) outcomes.push(await attempt(() => write(id, branch, required)));
  }
  for (const outcome of outcomes) if (outcome instanceof Failure) throw outcome;
  return outcomes.includes(true);
}
