import { Failure } from "../../base/failure.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { ACTION_CANNOT_FREEZE } from "../../gates/red-marker/rules/freeze-ruleset.js";
import type { RequiredCheck, Ruleset } from "../../ports/rulesets.js";
import { checkName, GATES, type Gate } from "../../verdict/verdict.js";
import { wrongSourcesIn } from "../init/rules/source.js";
import type { Administration } from "./administration.js";
import { requireEnforced } from "./observed-gates.js";
import { findPoster, mergedWorkflows, type PosterOptions } from "./poster.js";
import {
  planFreeze,
  planGates,
  planLedger,
  type RulesetPlan,
  withoutFreeze,
  withoutGates,
  withoutLocks,
} from "./rules/ruleset-plans.js";
import {
  checksIn,
  GATES_RULESET,
  GRANT_ADMINISTRATION,
  INSTALL_IT,
  LEDGER_RULESET,
  NAME_THE_POSTER,
  notInstalled,
  type Poster,
  type Protection,
  pinnedId,
  UNKNOWN_POSTER,
} from "./rules/rulesets.js";

export interface Plan {
  /** In the order to save them. */
  rulesets: RulesetPlan[];
  notes: string[];
}

export const NEEDS_ADMIN =
  "use the token of one of the repository's admins. A fine-grained token needs Administration: write";

const NOTES = {
  freeze: `to switch a freeze ruleset on, the App needs a further permission: ${GRANT_ADMINISTRATION}`,
  noWorkflow:
    "no workflow on the default branch posts the gates, so nothing can merge once they are required. Run teamgate init --workflow, and merge its files first",
  pushes: "once the gates are required, GitHub also refuses direct pushes, even from an admin or a release job",
  action:
    "with the Action, anyone with write access can add to the ledger, and any workflow can post a gate's result. The App prevents both",
};

/** Plans Teamgate's own rulesets. No other is read or changed. */
export async function planProtection(
  context: RepoContext,
  admin: Administration,
  options: PosterOptions,
  gates: readonly Gate[],
): Promise<Plan & { poster: Poster }> {
  const [gatesNow, ledgerNow] = [await editable(admin, GATES_RULESET), await editable(admin, LEDGER_RULESET)];
  const required = checksIn(gatesNow?.rules ?? []);
  const poster = await findPoster(admin, options, required);
  if (!poster) throw new Failure("invocation", UNKNOWN_POSTER, NAME_THE_POSTER);
  // Requiring checks from an App that is not installed would block every merge.
  if (poster.kind === "app" && (await admin.installations())?.every(({ id }) => id !== poster.id))
    throw new Failure("app", notInstalled(poster), INSTALL_IT);

  const workflows = poster.kind === "action" ? await mergedWorkflows(context) : null;
  const posting = workflows?.filter(({ postsGates }) => postsGates);
  const [misdirected] = wrongSourcesIn(posting ?? []);
  if (misdirected) throw new Failure("workflow", misdirected.message, misdirected.repair);
  await requireEnforced(context, poster, gates);
  const freezes = gates.includes("red-marker") ? await planFreezes(context, admin, poster) : [];

  const notes: string[] = [];
  if (freezes.some(({ ruleset }) => !ruleset.id)) notes.push(NOTES.freeze);
  if (posting?.length === 0) notes.push(NOTES.noWorkflow);
  if (!gatesNow) notes.push(NOTES.pushes);
  if (poster.kind === "action") notes.push(NOTES.action);
  // The gates' ruleset is last, because a retry reads the previous App's id from it.
  const last = planGates(gatesNow, poster, gates, context.policy.settings.integration);
  return { poster, rulesets: [planLedger(ledgerNow, poster, pinnedId(required)), ...freezes, last], notes };
}

async function planFreezes(context: RepoContext, admin: Administration, poster: Poster): Promise<RulesetPlan[]> {
  if (context.policy.settings.policies["red-freeze"] !== "ruleset") return [];
  if (poster.kind === "action")
    throw new Failure("invocation", ACTION_CANNOT_FREEZE.message, ACTION_CANNOT_FREEZE.repair);
  const existing = await admin.freezeRulesets();
  return (await integrationBranches(context)).map((branch) => planFreeze(existing.get(branch), poster, branch));
}

/**
 * With no `only`, plans to remove all that `protect` made. It reads no policy, since a repository whose policy is
 * invalid or deleted is the one that most needs its gates removed.
 */
export async function planRemoval(admin: Administration, defaultBranch: string, only?: readonly Gate[]): Promise<Plan> {
  const [gatesNow, ledgerNow] = [await editable(admin, GATES_RULESET), await editable(admin, LEDGER_RULESET)];
  const gates = only ?? GATES;
  // The gates' ruleset is first, because it is the one that blocks merges.
  const rulesets = gatesNow ? [withoutGates(gatesNow, gates)] : [];
  if (gates.includes("red-marker"))
    for (const [branch, ruleset] of await admin.freezeRulesets()) rulesets.push(withoutFreeze(ruleset, branch));
  if (ledgerNow) rulesets.push(only ? { ruleset: ledgerNow, changes: [] } : withoutLocks(ledgerNow));
  return { rulesets, notes: otherRules(await admin.protectionOf(defaultBranch), gates) };
}

/** Lists rules that Teamgate did not create and that still require these gates. */
function otherRules({ branch, rulesets, classic }: Protection, gates: readonly Gate[]): string[] {
  const noteOn = (rule: string, checks: readonly RequiredCheck[]): string[] => {
    const names = gates.map(checkName).filter((name) => checks.some(({ context }) => context.toLowerCase() === name));
    return names.length > 0 ? [`${rule} still requires ${names.join(", ")} on ${branch}; edit it on GitHub`] : [];
  };
  const others = (rulesets ?? []).filter(({ name }) => name.toLowerCase() !== GATES_RULESET.toLowerCase());
  return [
    ...others.flatMap(({ name, rules }) => noteOn(`the ruleset "${name}"`, checksIn(rules))),
    ...noteOn("a branch protection rule", classic?.checks ?? []),
  ];
}

/** GitHub hides the bypass list from a token that may not edit the ruleset. */
async function editable(admin: Administration, name: string): Promise<Ruleset | undefined> {
  const ruleset = await admin.rulesetNamed(name);
  if (ruleset?.bypass !== null) return ruleset;
  throw new Failure("denied", "this token may not edit the repository's rulesets", NEEDS_ADMIN);
}
