import { counted } from "../../core/base/strings.js";
import { planProtection } from "../../core/local/protect/plan.js";
import type { PosterOptions } from "../../core/local/protect/poster.js";
import { GATES, type Gate } from "../../core/verdict/verdict.js";
import type { ProtectReport } from "../../schema/generated/reports/protect.js";
import { openAdministered } from "../administered.js";
import type { Outcome } from "../cli/command.js";
import { explainDenied, printPlan } from "../ruleset-plan.js";

interface ProtectOptions extends PosterOptions {
  gates?: Gate[];
  repo?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function protect(options: ProtectOptions): Promise<Outcome> {
  const { context, admin } = await openAdministered(options.repo);
  const { poster, rulesets, notes } = await planProtection(context, admin, options, options.gates ?? GATES).catch(
    explainDenied,
  );
  const pending = rulesets.filter(({ changes }) => changes.length > 0);
  const json: ProtectReport = {
    schema: { name: "teamgate.protect", version: 1 },
    repository: context.repo.name,
    host: poster.kind,
    app_id: poster.id,
    rulesets: rulesets.map(({ ruleset: { id, name }, changes }) => ({
      name,
      action: changes.length === 0 ? "keep" : id ? "update" : "create",
      changes,
    })),
    applied: pending.length > 0 && !options.dryRun,
    notes,
  };
  if (!options.json) printPlan(json);
  if (pending.length === 0) return { exit: "protected", text: "Nothing to change.", json };
  if (options.dryRun) return { exit: "planned", text: "Nothing was changed, as this is a dry run.", json };
  for (const { ruleset } of pending) await admin.rulesets.save(ruleset).catch(explainDenied);
  return { exit: "protected", text: `Saved ${counted(pending.length, "ruleset")}. Next: run teamgate doctor`, json };
}
