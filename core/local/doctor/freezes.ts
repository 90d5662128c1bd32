import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import {
  ACTION_CANNOT_FREEZE,
  admissionIn,
  agrees,
  branchOfRuleset,
  freezeRulesetName,
  freezesByRuleset,
  NO_ADMISSION,
  requiredAdmission,
  requiring,
} from "../../gates/red-marker/rules/freeze-ruleset.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Ruleset } from "../../ports/rulesets.js";
import type { Administration } from "../protect/ports.js";
import type { RulesetPlan } from "../protect/rules/ruleset-plans.js";
import { nameOfPoster, type Poster } from "../protect/rules/rulesets.js";
import { AS_ADMIN, type Diagnosis, fine, problem, unchecked } from "./rules/diagnosis.js";

export const GRANT_ADMINISTRATION =
  "add Administration: read and write on the App's settings page, then accept the request on its installation's page";

/** The rulesets of `red-freeze: ruleset`, by branch. */
export async function freezeRulesets({ rulesets }: Administration): Promise<Map<string, Ruleset>> {
  const found = new Map<string, Ruleset>();
  for (const { id, name } of await rulesets.list()) {
    const branch = branchOfRuleset(name);
    if (branch !== null) found.set(branch, await rulesets.get(id));
  }
  return found;
}

/** Plans a disabled ruleset for each integration branch. Whether an existing one is active is left to the App. */
export async function planFreezes(context: RepoContext, admin: Administration, poster: Poster): Promise<RulesetPlan[]> {
  if (context.policy.settings.policies["red-freeze"] !== "ruleset") return [];
  if (poster.kind === "action")
    throw new Failure("invocation", ACTION_CANNOT_FREEZE.message, ACTION_CANNOT_FREEZE.repair);
  const existing = await freezeRulesets(admin);
  return (await integrationBranches(context)).map((branch) => {
    const name = freezeRulesetName(branch);
    const now = existing.get(branch) ?? {
      id: null,
      name,
      isActive: false,
      include: [],
      exclude: [],
      rules: [],
      bypass: [],
    };
    const check = admissionIn(now);
    if (check?.integration_id === poster.id) return { ruleset: now, changes: [] };
    return {
      ruleset: requiring(now, branch, { context: check?.context ?? NO_ADMISSION, integration_id: poster.id }),
      changes: [
        `while ${branch} has a red marker, let only an admitted fix merge; ${nameOfPoster(poster)} switches this ruleset on and off`,
      ],
    };
  });
}

/** Compares each freeze ruleset with the ledger. It says nothing of a repository that has never used the setting. */
export async function diagnoseFreezes(
  context: RepoContext,
  admin: Administration,
  poster: Poster | null,
  branches: readonly string[],
): Promise<Diagnosis[]> {
  const isUsed = freezesByRuleset(context.policy);
  if (isUsed && poster?.kind === "action")
    return [problem("red-freeze", ACTION_CANNOT_FREEZE.message, ACTION_CANNOT_FREEZE.repair)];
  const existing = await attempt(() => freezeRulesets(admin));
  if (existing instanceof Failure)
    return isUsed ? [unchecked("red-freeze", "the repository's rulesets cannot be read", AS_ADMIN)] : [];
  const log = isUsed ? await attempt(() => new Ledger(context.repo.ledger).markers()) : { open: [] };
  if (log instanceof Failure) return [unchecked("red-freeze", log.message, log.repair ?? "run this again")];

  const found = [...existing].flatMap(([branch, ruleset]) => {
    const required = context.isIntegration(branch) ? requiredAdmission(branch, log.open) : null;
    return agrees(ruleset, branch, required) ? [] : [disagreement(ruleset, branch, required)];
  });
  if (!isUsed) return found;
  for (const branch of branches.filter((one) => !existing.has(one)))
    found.push(
      problem(
        "red-freeze",
        `${branch} has no freeze ruleset, so only statuses stop its merges`,
        "run teamgate protect",
      ),
    );
  found.push(...(await diagnosePermission(admin, poster)));
  return found.length > 0 ? found : [fine("red-freeze", "each freeze ruleset agrees with the ledger")];
}

function disagreement({ name }: Ruleset, branch: string, required: string | null): Diagnosis {
  const resync = "comment /teamgate recheck on an issue, and the App corrects it";
  if (required)
    return problem("red-freeze", `${branch} has a marker, but the ruleset "${name}" does not enforce it`, resync);
  return problem(
    "red-freeze",
    `the ruleset "${name}" stops every merge, but no marker in the ledger calls for that`,
    `${resync}. The App keeps it on while a suite has failed that it could not record yet. If the App is down, disable the ruleset under Settings, Rules`,
  );
}

async function diagnosePermission(admin: Administration, poster: Poster | null): Promise<Diagnosis[]> {
  const installed = (await admin.installations())?.find(({ id }) => id === poster?.id);
  if (!installed)
    return [
      unchecked(
        "red-freeze",
        "this token cannot see whether the App has the permission administration: write",
        `if the App lacks it, ${GRANT_ADMINISTRATION}`,
      ),
    ];
  if (installed.permissions.administration === "write") return [];
  return [
    problem("red-freeze", "the App lacks administration: write, so only statuses stop merges", GRANT_ADMINISTRATION),
  ];
}
