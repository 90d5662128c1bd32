import type { Repository } from "../../ports/repository.js";
import type { RequiredCheck } from "../../ports/rulesets.js";
import { checkName, GATES, type Gate } from "../../verdict/verdict.js";
import { freezeRulesets } from "../doctor/freezes.js";
import { ownRulesets } from "./plan.js";
import type { Administration } from "./ports.js";
import { type RulesetPlan, withoutFreeze, withoutGates, withoutLocks } from "./rules/ruleset-plans.js";
import { checksIn, GATES_RULESET } from "./rules/rulesets.js";

export interface RemovalPlan {
  /** Teamgate's existing rulesets. The gates' ruleset is first, because it is the one that blocks merges. */
  rulesets: RulesetPlan[];
  notes: string[];
}

/**
 * With no `gates`, plans to remove all that `protect` made. It reads no policy, since a repository whose policy is
 * invalid or deleted is the one that most needs its gates removed.
 */
export async function planRemoval(
  repo: Repository,
  admin: Administration,
  gates: readonly Gate[] | undefined,
): Promise<RemovalPlan> {
  const { gatesNow, ledgerNow } = await ownRulesets(admin);
  const freezes = (gates ?? GATES).includes("red-marker") ? [...(await freezeRulesets(admin))] : [];
  const rulesets = [
    ...(gatesNow ? [withoutGates(gatesNow, gates ?? GATES)] : []),
    ...freezes.map(([branch, ruleset]) => withoutFreeze(ruleset, branch)),
    ...(ledgerNow ? [gates ? { ruleset: ledgerNow, changes: [] } : withoutLocks(ledgerNow)] : []),
  ];
  return { rulesets, notes: await otherRules(admin, (await repo.about()).defaultBranch, gates ?? GATES) };
}

/** Lists rules that Teamgate did not create and that still require these gates. */
async function otherRules(admin: Administration, branch: string, gates: readonly Gate[]): Promise<string[]> {
  const noteOn = (rule: string, checks: readonly RequiredCheck[]): string[] => {
    const names = gates.map(checkName).filter((name) => checks.some(({ context }) => context.toLowerCase() === name));
    return names.length > 0 ? [`${rule} still requires ${names.join(", ")} on ${branch}; edit it on GitHub`] : [];
  };
  const others = (await admin.rulesetsOn(branch))?.filter(
    ({ name }) => name.toLowerCase() !== GATES_RULESET.toLowerCase(),
  );
  return [
    ...(others ?? []).flatMap(({ name, rules }) => noteOn(`the ruleset "${name}"`, checksIn(rules))),
    ...noteOn("a branch protection rule", (await admin.classicOn(branch))?.checks ?? []),
  ];
}
