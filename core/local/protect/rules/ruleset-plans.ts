import picomatch from "picomatch";
import { Failure } from "../../../base/failure.js";
import { matcherOf } from "../../../base/globs.js";
import {
  admissionIn,
  freezeRulesetName,
  NO_ADMISSION,
  requiring,
} from "../../../gates/red-marker/rules/freeze-ruleset.js";
import { LEDGER_BRANCH } from "../../../ledger/paths.js";
import { SETTINGS_PATH } from "../../../policy/policy.js";
import type { Rule, Ruleset } from "../../../ports/rulesets.js";
import { checkName, type Gate, isGateName } from "../../../verdict/verdict.js";
import {
  checksIn,
  GATES_RULESET,
  isApp,
  LEDGER_LOCKS,
  LEDGER_RULESET,
  locksFor,
  mayPush,
  nameOfPoster,
  type Poster,
} from "./rulesets.js";

/** A ruleset as it should be, and how that differs from now. No changes means nothing to write. */
export interface RulesetPlan {
  ruleset: Ruleset;
  changes: string[];
}

/** Adds the gates as required checks from `poster`. Keeps the ruleset's other rules. */
export function planGates(
  now: Ruleset | undefined,
  poster: Poster,
  gates: readonly Gate[],
  integration: readonly string[] | null,
): RulesetPlan {
  const plan = covering(now, GATES_RULESET, refsOf(integration));
  const { rules } = plan.ruleset;
  const rule = rules.find(({ type }) => type === "required_status_checks") ?? { type: "required_status_checks" };
  if (!rules.includes(rule)) rules.push(rule);

  const checks = checksIn([rule]);
  const present = checks.map(({ context }) => context).filter(isGateName);
  const names = [...new Set([...present.map((name) => name.toLowerCase()), ...gates.map(checkName)])];
  for (const name of names) {
    const old = checks.find(({ context }) => context.toLowerCase() === name);
    if (!old) plan.changes.push(`require ${name} from ${nameOfPoster(poster)}`);
    else if (old.integration_id !== poster.id) plan.changes.push(`accept ${name} only from ${nameOfPoster(poster)}`);
  }
  rule.parameters = {
    strict_required_status_checks_policy: false,
    // No gate ever reports on the commit that a release branch starts from.
    do_not_enforce_on_create: true,
    ...rule.parameters,
    required_status_checks: [
      ...checks.filter(({ context }) => !isGateName(context)),
      ...names.map((context) => ({ context, integration_id: poster.id })),
    ],
  };
  return plan;
}

/** `formerId` is the App that the gates were required from until now. */
export function planLedger(now: Ruleset | undefined, poster: Poster, formerId: number | null): RulesetPlan {
  const { ruleset, changes } = covering(now, LEDGER_RULESET, { include: [`refs/heads/${LEDGER_BRANCH}`], exclude: [] });
  for (const [type, act] of Object.entries(LEDGER_LOCKS)) {
    const isWanted = locksFor(poster.kind).includes(type);
    if (isWanted === ruleset.rules.some((rule) => rule.type === type)) continue;
    const rule = type === "update" ? { type, parameters: { update_allows_fetch_and_merge: false } } : { type };
    ruleset.rules = isWanted ? [...ruleset.rules, rule] : ruleset.rules.filter((other) => other.type !== type);
    changes.push(isWanted ? `forbid ${act}` : `allow ${act}, which the Action needs`);
  }

  let bypass = ruleset.bypass ?? [];
  if (formerId !== poster.id && bypass.some((actor) => isApp(actor, formerId))) {
    bypass = bypass.filter((actor) => !isApp(actor, formerId));
    changes.push(`no longer exempt the App ${formerId}`);
  }
  if (poster.kind === "app" && !mayPush(bypass, poster)) {
    const app = { actor_type: "Integration", actor_id: poster.id, bypass_mode: "always" };
    bypass = [...bypass.filter((actor) => !isApp(actor, poster.id)), app];
    changes.push(`exempt ${nameOfPoster(poster)}, which writes the ledger`);
  }
  return { ruleset: { ...ruleset, bypass }, changes };
}

/** A new freeze ruleset is disabled. Whether an existing one is active is left to the App. */
export function planFreeze(now: Ruleset | undefined, poster: Poster, branch: string): RulesetPlan {
  const old = now ?? emptyRuleset(freezeRulesetName(branch), false);
  const check = admissionIn(old);
  if (check?.integration_id === poster.id) return { ruleset: old, changes: [] };
  const ruleset = requiring(old, branch, { context: check?.context ?? NO_ADMISSION, integration_id: poster.id });
  const change = `while ${branch} has a red marker, let only an admitted fix merge; ${nameOfPoster(poster)} switches this ruleset on and off`;
  return { ruleset, changes: [change] };
}

function emptyRuleset(name: string, isActive: boolean): Ruleset {
  return { id: null, name, isActive, include: [], exclude: [], rules: [], bypass: [] };
}

type Refs = Pick<Ruleset, "include" | "exclude">;

function covering(now: Ruleset | undefined, name: string, { include, exclude }: Refs): RulesetPlan {
  const old = now ? structuredClone(now) : emptyRuleset(name, true);
  const added = include.filter((ref) => !old.include.includes(ref) || old.exclude.includes(ref));
  const excluded = exclude.filter((ref) => !old.exclude.includes(ref));
  return {
    ruleset: {
      ...old,
      isActive: true,
      include: [...new Set([...old.include, ...added])],
      exclude: [...old.exclude.filter((ref) => !added.includes(ref)), ...excluded],
    },
    changes: [
      ...(old.isActive ? [] : ["switch it on"]),
      ...added.map((ref) => `apply to ${ref === "~DEFAULT_BRANCH" ? "the default branch" : ref}`),
      ...excluded.map((ref) => `leave out ${ref}`),
    ],
  };
}

function refsOf(integration: readonly string[] | null): Refs {
  if (!integration) return { include: ["~DEFAULT_BRANCH"], exclude: [] };
  const include = integration.filter((glob) => !glob.startsWith("!")).map(patternOf);
  if (include.length === 0)
    throw new Failure("branches", "the setting integration names no branch", `list one in ${SETTINGS_PATH}`);
  // No gate ever reports on the ledger's commits, so requiring one there would stop every write.
  const ledger = matcherOf(integration)(LEDGER_BRANCH) ? [LEDGER_BRANCH] : [];
  const exclude = integration.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return { include, exclude: [...exclude, ...ledger].map(patternOf) };
}

/** Rulesets match with fnmatch, which has no braces, and where a final `**` stops at a slash. */
function patternOf(glob: string): string {
  const { isBrace, isExtglob } = picomatch.scan(glob, { scanToEnd: true });
  if (isBrace || isExtglob) {
    const repair = `list its branches one by one under integration in ${SETTINGS_PATH}`;
    throw new Failure("branches", `a ruleset cannot express the integration pattern ${glob}`, repair);
  }
  const relative = glob.replace(/^\//, "").replace(/\/$/, "/**");
  return `refs/heads/${relative.replace(/(?<=^|\/)\*\*$/, "**/*")}`;
}

// These remove only what `protect` added. The caller deletes a ruleset that is left with no rules.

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

/** A freeze ruleset goes whole, since any rule that was added to it applies only while the App switches it on. */
export function withoutFreeze(ruleset: Ruleset, branch: string): RulesetPlan {
  return { ruleset: { ...ruleset, rules: [] }, changes: [`no longer block ${branch} while it has a marker`] };
}
