import { GitHubError } from "../../core/adapters/github/client.js";
import type { NamedHost } from "../../core/flows/adoption/adopted-site.js";
import { NEEDS_ADMIN, planProtection } from "../../core/flows/adoption/plan-protection.js";
import { Failure } from "../../core/report/failure.js";
import { GATES, type Gate } from "../../core/report/verdict.js";
import { counted, printable } from "../../core/report/words.js";
import type { ProtectReport } from "../../schema/generated/reports/protect.js";
import { openAdministered } from "../administered.js";
import type { Outcome } from "../cli/command.js";

interface ProtectOptions extends NamedHost {
  gates?: Gate[];
  repo?: string;
  dryRun?: boolean;
  json?: boolean;
}

export async function protect(options: ProtectOptions): Promise<Outcome> {
  const { site, admin } = await openAdministered(options.repo);
  const { pin, rulesets, notes } = await planProtection(site, admin, options, options.gates ?? GATES).catch(denied);
  const pending = rulesets.filter(({ changes }) => changes.length > 0);
  const json: ProtectReport = {
    schema: { name: "teamgate.protect", version: 1 },
    repository: site.repo.name,
    host: pin.kind,
    app_id: pin.id,
    rulesets: rulesets.map(({ ruleset: { id, name }, changes }) => ({
      name,
      action: changes.length === 0 ? "keep" : id ? "update" : "create",
      changes,
    })),
    applied: pending.length > 0 && !options.dryRun,
    notes,
  };
  if (!options.json) process.stdout.write(printable(`${describePlan(json).join("\n")}\n\n`));
  if (pending.length === 0) return { exit: "protected", text: "Nothing to change.", json };
  if (options.dryRun) return { exit: "planned", text: "Nothing was changed, as this is a dry run.", json };
  for (const { ruleset } of pending) await admin.saveRuleset(ruleset).catch(denied);
  return { exit: "protected", text: `Saved ${counted(pending.length, "ruleset")}. Next: run teamgate doctor`, json };
}

function describePlan({ repository, rulesets, notes }: ProtectReport): string[] {
  return [
    `Plan for ${repository}:`,
    ...rulesets.flatMap(({ name, action, changes }) => [
      `  ${action} the ruleset "${name}"`,
      ...changes.map((change) => `    - ${change}`),
    ]),
    ...notes.map((note) => `note: ${note}`),
  ];
}

function denied(error: unknown): never {
  if (!(error instanceof GitHubError) || ![403, 404].includes(error.status)) throw error;
  throw new Failure("denied", error.message, `${NEEDS_ADMIN}; a private repository has rulesets only on a paid plan`);
}
