import { GitHubError } from "../core/adapters/github/client.js";
import { Failure } from "../core/base/failure.js";
import { printable } from "../core/base/strings.js";
import { NEEDS_ADMIN } from "../core/local/protect/plan.js";

interface Plan {
  repository: string;
  rulesets: { name: string; action: string; changes: string[] }[];
  notes: string[];
}

/** Printed before anything is saved, so that a run which fails halfway has shown what it meant to do. */
export function printPlan({ repository, rulesets, notes }: Plan): void {
  const lines = [
    `Plan for ${repository}:`,
    ...rulesets.flatMap(({ name, action, changes }) => [
      `  ${action} the ruleset "${name}"`,
      ...changes.map((change) => `    - ${change}`),
    ]),
    ...notes.map((note) => `note: ${note}`),
  ];
  process.stdout.write(printable(`${lines.join("\n")}\n\n`));
}

export function explainDenied(error: unknown): never {
  if (!(error instanceof GitHubError) || ![403, 404].includes(error.status)) throw error;
  throw new Failure(
    "denied",
    error.message,
    `${NEEDS_ADMIN}. A private repository also needs a paid GitHub plan to have rulesets`,
  );
}
