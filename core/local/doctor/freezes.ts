import { attempt, Failure } from "../../base/failure.js";
import {
  ACTION_CANNOT_FREEZE,
  agrees,
  freezesByRuleset,
  requiredAdmission,
} from "../../gates/red-marker/rules/freeze-ruleset.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Ruleset } from "../../ports/rulesets.js";
import { GRANT_ADMINISTRATION } from "../protect/rules/rulesets.js";
import type { DoctorContext } from "./diagnose.js";
import { type Diagnosis, hidden, orFine, problem, unchecked } from "./rules/diagnosis.js";

/** Compares each freeze ruleset with the ledger. It says nothing of a repository that has never used the setting. */
export async function diagnoseFreezes({ context, admin, poster, branches }: DoctorContext): Promise<Diagnosis[]> {
  const isUsed = freezesByRuleset(context.policy);
  if (isUsed && poster?.kind === "action")
    return [problem("red-freeze", ACTION_CANNOT_FREEZE.message, ACTION_CANNOT_FREEZE.repair)];
  const existing = await attempt(() => admin.freezeRulesets());
  if (existing instanceof Failure) return isUsed ? [hidden("red-freeze", "the repository's rulesets")] : [];
  const log = isUsed ? await attempt(() => new Ledger(context.repo.ledger).markers()) : { open: [] };
  if (log instanceof Failure) return [unchecked("red-freeze", log.message, log.repair ?? "run this again")];

  const found = [...existing].flatMap(([branch, ruleset]) => {
    const required = context.isIntegration(branch) ? requiredAdmission(branch, log.open) : null;
    return agrees(ruleset, branch, required) ? [] : [disagreement(ruleset, branch, required)];
  });
  if (!isUsed) return found;
  for (const branch of branches.filter((one) => !existing.has(one))) {
    const message = `${branch} has no freeze ruleset, so only statuses stop its merges`;
    found.push(problem("red-freeze", message, "run teamgate protect"));
  }
  const installed = (await admin.installations())?.find(({ id }) => id === poster?.id);
  if (!installed) {
    const repair = `if the App lacks it, ${GRANT_ADMINISTRATION}`;
    found.push(hidden("red-freeze", "whether the App has the permission administration: write", repair));
  } else if (installed.permissions.administration !== "write") {
    const message = "the App lacks administration: write, so only statuses stop merges";
    found.push(problem("red-freeze", message, GRANT_ADMINISTRATION));
  }
  return orFine(found, "red-freeze", "each freeze ruleset agrees with the ledger");
}

function disagreement({ name }: Ruleset, branch: string, required: string | null): Diagnosis {
  const resync = "comment /teamgate recheck on an issue, and the App corrects it";
  if (required)
    return problem("red-freeze", `${branch} has a marker, but the ruleset "${name}" does not enforce it`, resync);
  const message = `the ruleset "${name}" stops every merge, but no marker in the ledger calls for that`;
  const repair = `${resync}. The App keeps it on while a suite has failed that it could not record yet. If the App is down, disable the ruleset under Settings, Rules`;
  return problem("red-freeze", message, repair);
}
