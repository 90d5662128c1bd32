import { administrationOf } from "../../core/local/protect/administration.js";
import { planRemoval } from "../../core/local/protect/plan-removal.js";
import type { RulesetPlan } from "../../core/local/protect/rules/ruleset-plans.js";
import type { Gate } from "../../core/verdict/verdict.js";
import type { UnprotectReport } from "../../schema/generated/reports/unprotect.js";
import { explainUnseen } from "../administered.js";
import type { Outcome } from "../cli/command.js";
import { connectApi, repositoryOn, requireToken } from "../github.js";
import { explainDenied, printPlan } from "../ruleset-plan.js";

interface UnprotectOptions {
  gates?: Gate[];
  repo?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function unprotect(options: UnprotectOptions): Promise<Outcome> {
  requireToken();
  const api = await connectApi(options.repo);
  const [repo, admin] = [repositoryOn(api), administrationOf(api)];
  await repo.about().catch(explainUnseen(repo.name));
  const { rulesets, notes } = await planRemoval(repo, admin, options.gates).catch(explainDenied);
  const pending = rulesets.filter((plan) => actionOf(plan) !== "keep");
  const json: UnprotectReport = {
    schema: { name: "teamgate.unprotect", version: 1 },
    repository: repo.name,
    rulesets: rulesets.map((plan) => ({ name: plan.ruleset.name, action: actionOf(plan), changes: plan.changes })),
    applied: pending.length > 0 && !options.dryRun,
    notes,
  };
  if (!options.json && rulesets.length + notes.length > 0) printPlan(json);
  if (pending.length === 0) return { exit: "unprotected", text: "Nothing to remove.", json };
  if (options.dryRun) return { exit: "planned", text: "Nothing was changed, as this is a dry run.", json };
  for (const plan of pending)
    await (actionOf(plan) === "delete" ? admin.deleteRuleset : admin.rulesets.save)(plan.ruleset).catch(explainDenied);
  return { exit: "unprotected", text: "Done. The ledger is kept, and the gates go on posting their results.", json };
}

function actionOf({ ruleset, changes }: RulesetPlan): UnprotectReport["rulesets"][number]["action"] {
  if (changes.length === 0) return "keep";
  return ruleset.rules.length === 0 ? "delete" : "update";
}
