import { text as readAll } from "node:stream/consumers";
import { readText } from "../../core/adapters/read-text.js";
import { Failure } from "../../core/base/failure.js";
import { checkBody } from "../../core/gates/signatures/rules/check.js";
import type { Violation } from "../../core/gates/signatures/rules/signature-violations.js";
import { bodyDifferences, type Difference, describeDifferences } from "../../core/local/commits/report.js";
import { RunawayPattern } from "../../core/policy/patterns.js";
import type { Policy } from "../../core/policy/policy.js";
import type { PrReport } from "../../schema/generated/reports/pr.js";
import type { Outcome } from "../cli/command.js";
import { openSignatureRules } from "../signature-policy.js";

export async function prCheck(path: string, file: string | undefined, notice: string | null = null): Promise<Outcome> {
  const { policy, notes } = await openSignatureRules(file, "file-invalid");
  const differences = bodyDifferences(violationsOf(await readBody(path, "body"), policy), policy);
  const json: PrReport = {
    schema: { name: "team.pr", version: 1 },
    format: 1,
    differences: differences.map(differenceEntry),
    notes,
    summary: { differences: differences.length, owner_differences: 0 },
    notice,
  };
  const text = [...describeNotes(notes, notice), ...describeBody(differences, policy)].join("\n");
  return { exit: differences.length > 0 ? "refused" : "passed", text, json };
}

export async function readBody(path: string, failureId: string): Promise<string> {
  const body = path === "-" ? await readAll(process.stdin) : await readText(path, failureId);
  if (body === null) {
    throw new Failure(
      failureId,
      `the pull request body ${path} does not exist`,
      "name a file, or - for standard input",
    );
  }
  // No pattern would match in UTF-16, which is what PowerShell's ">" writes.
  if (body.includes("\0")) throw new Failure(failureId, "the pull request body is not UTF-8 text", "save it as UTF-8");
  return body;
}

export function describeBody(differences: readonly Difference[], policy: Policy): string[] {
  const verdict = `the pull request body ${differences.length > 0 ? "was refused" : "passed"}`;
  return [...describeDifferences(differences, policy.bodies), verdict];
}

export function describeNotes(notes: readonly string[], notice: string | null): string[] {
  return [...(notice ? [notice] : []), ...notes].map((note) => `note: ${note}`);
}

export function differenceEntry({ what, repair }: Difference): PrReport["differences"][number] {
  return { what, repair, who: "any seat" };
}

function violationsOf(body: string, policy: Policy): Violation[] {
  try {
    return checkBody(body, policy);
  } catch (error) {
    throw error instanceof RunawayPattern ? new Failure("file-invalid", error.message, error.repair) : error;
  }
}
