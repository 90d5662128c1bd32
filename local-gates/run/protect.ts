import { GitHubError } from "../../core/adapters/github/client.js";
import { Failure } from "../../core/base/failure.js";
import { counted, printable } from "../../core/base/strings.js";
import { Administration } from "../../core/local/protect/administration.js";
import { NEEDS_ADMIN, planProtection, planRemoval } from "../../core/local/protect/plan.js";
import type { PosterOptions } from "../../core/local/protect/poster.js";
import type { RulesetPlan } from "../../core/local/protect/rules/ruleset-plans.js";
import { GATES, type Gate } from "../../core/verdict/verdict.js";
import type { ProtectReport } from "../../schema/generated/reports/protect.js";
import type { UnprotectReport } from "../../schema/generated/reports/unprotect.js";
import type { Outcome } from "../cli/command.js";
import { connectWithToken, explainUnseen, repositoryOn } from "../github.js";
import { hostedContext } from "../hosted-context.js";

interface Flags extends PosterOptions {
  gates?: Gate[];
  repo?: string;
  dryRun?: boolean;
  json?: boolean;
}

const DRY_RUN = { exit: "planned", text: "Nothing was changed, as this is a dry run." };

export async function protect(flags: Flags): Promise<Outcome> {
  const api = await connectWithToken(flags.repo);
  const [context, admin] = [await hostedContext(repositoryOn(api)), new Administration(api)];
  const plan = await planProtection(context, admin, flags, flags.gates ?? GATES).catch(explainDenied);
  const pending = plan.rulesets.filter(({ changes }) => changes.length > 0);
  const json: ProtectReport = {
    schema: { name: "teamgate.protect", version: 1 },
    repository: api.name,
    host: plan.poster.kind,
    app_id: plan.poster.id,
    rulesets: plan.rulesets.map((one) => entryOf(one, one.ruleset.id ? "update" : "create")),
    applied: pending.length > 0 && !flags.dryRun,
    notes: plan.notes,
  };
  if (!flags.json) printPlan(json);
  if (pending.length === 0) return { exit: "protected", text: "Nothing to change.", json };
  if (flags.dryRun) return { ...DRY_RUN, json };
  for (const { ruleset } of pending) await admin.rulesets.save(ruleset).catch(explainDenied);
  return { exit: "protected", text: `Saved ${counted(pending.length, "ruleset")}. Next: run teamgate doctor`, json };
}

export async function unprotect(flags: Flags): Promise<Outcome> {
  const api = await connectWithToken(flags.repo);
  const { defaultBranch } = await repositoryOn(api).about().catch(explainUnseen(api.name));
  const admin = new Administration(api);
  const plan = await planRemoval(admin, defaultBranch, flags.gates).catch(explainDenied);
  const pending = plan.rulesets.filter(({ changes }) => changes.length > 0);
  const json: UnprotectReport = {
    schema: { name: "teamgate.unprotect", version: 1 },
    repository: api.name,
    rulesets: plan.rulesets.map((one) => entryOf(one, one.ruleset.rules.length > 0 ? "update" : "delete")),
    applied: pending.length > 0 && !flags.dryRun,
    notes: plan.notes,
  };
  if (!flags.json && plan.rulesets.length + plan.notes.length > 0) printPlan(json);
  if (pending.length === 0) return { exit: "unprotected", text: "Nothing to remove.", json };
  if (flags.dryRun) return { ...DRY_RUN, json };
  for (const { ruleset } of pending)
    await (ruleset.rules.length > 0 ? admin.rulesets.save(ruleset) : admin.deleteRuleset(ruleset)).catch(explainDenied);
  return { exit: "unprotected", text: "Done. The ledger is kept, and the gates go on posting their results.", json };
}

type Entry<Action> = { name: string; action: Action | "keep"; changes: string[] };

function entryOf<Action extends string>({ ruleset, changes }: RulesetPlan, action: Action): Entry<Action> {
  return { name: ruleset.name, action: changes.length > 0 ? action : "keep", changes };
}

/** Printed before anything is saved, so that a run which fails halfway has shown what it meant to do. */
function printPlan({ repository, rulesets, notes }: ProtectReport | UnprotectReport): void {
  const lines = [`Plan for ${repository}:`];
  for (const { name, action, changes } of rulesets)
    lines.push(`  ${action} the ruleset "${name}"`, ...changes.map((change) => `    - ${change}`));
  lines.push(...notes.map((note) => `note: ${note}`));
  process.stdout.write(printable(`${lines.join("\n")}\n\n`));
}

function explainDenied(error: unknown): never {
  if (!(error instanceof GitHubError) || ![403, 404].includes(error.status)) throw error;
  const repair = `${NEEDS_ADMIN}. A private repository also needs a paid GitHub plan to have rulesets`;
  throw new Failure("denied", error.message, repair);
}
