import { checkName, type Gate } from "../../../verdict/verdict.js";
import type { RulesetPlan } from "./ruleset-plans.js";
import { checksIn, LEDGER_LOCKS, type Rule, type Ruleset } from "./rulesets.js";

// These take out only what `protect` puts in. A ruleset that is left with no rules is to be deleted.

export function withoutGates(ruleset: Ruleset, gates: readonly Gate[]): RulesetPlan {
  const names: string[] = gates.map(checkName);
  const isRemoved = ({ context }: { context: string }): boolean => names.includes(context.toLowerCase());
  const rules = ruleset.rules.flatMap((rule): Rule[] => {
    if (!checksIn([rule]).some(isRemoved)) return [rule];
    const kept = checksIn([rule]).filter((check) => !isRemoved(check));
    return kept.length > 0 ? [{ ...rule, parameters: { ...rule.parameters, required_status_checks: kept } }] : [];
  });
  const changes = checksIn(ruleset.rules)
    .filter(isRemoved)
    .map(({ context }) => `no longer require ${context}`);
  return { ruleset: { ...ruleset, rules }, changes };
}

/** The App stays exempt, as a rule that someone added might otherwise stop its writes. */
export function withoutLocks(ruleset: Ruleset): RulesetPlan {
  const isLock = ({ type }: Rule): boolean => Object.hasOwn(LEDGER_LOCKS, type);
  return {
    ruleset: { ...ruleset, rules: ruleset.rules.filter((rule) => !isLock(rule)) },
    changes: ruleset.rules.filter(isLock).map(({ type }) => `allow ${LEDGER_LOCKS[type]}`),
  };
}
