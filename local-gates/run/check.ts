import { text as readAll } from "node:stream/consumers";
import { readText } from "../../core/adapters/read-text.js";
import { Failure } from "../../core/base/failure.js";
import { oneLine } from "../../core/base/text.js";
import { checkBody } from "../../core/gates/signatures/rules/check.js";
import type { Violation } from "../../core/gates/signatures/rules/signature-violations.js";
import { checkRange, type ListedCommit } from "../../core/local/commits/check-range.js";
import {
  bodyDifferences,
  commitDifferences,
  type Difference,
  describeDifferences,
  describeSummary,
} from "../../core/local/commits/report.js";
import { LocalHistory } from "../../core/local/system/git/local-history.js";
import { RunawayPattern } from "../../core/policy/patterns.js";
import type { Policy } from "../../core/policy/policy.js";
import type { CommitsReport } from "../../schema/generated/reports/commits.js";
import type { PrReport } from "../../schema/generated/reports/pr.js";
import type { Outcome } from "../cli/command.js";
import { openSignatureRules } from "../signature-policy.js";

const AUTHORS_SHOWN = 12;

interface CheckOptions {
  since?: string;
  file?: string;
  /** The older `check` only. */
  pr?: string;
  json?: boolean;
}

export async function commitsCheck(ref: string, options: CheckOptions, notice: string | null = null): Promise<Outcome> {
  const { checkout, policy, notes } = await openSignatureRules(options.file, "threw");
  const body = options.pr === undefined ? null : await readBody(options.pr, "pr.body");
  if (!checkout) throw new Failure("outside", "not inside a git repository", "run this in the checkout to be checked");

  const request = { ref, since: options.since, listAll: options.json === true };
  const range = await checkRange(new LocalHistory(process.cwd()), policy, request);
  const violations = body === null ? null : checkBody(body, policy);
  const inCommits = commitDifferences(range.commits, policy);
  const inBody = bodyDifferences(violations ?? [], policy);
  const ok = range.summary.ok && inBody.length === 0;
  const exit = ok ? "passed" : "refused";
  if (!options.json) {
    const authors = range.authors.busiest(AUTHORS_SHOWN);
    const text = [
      ...describeNotes(notes, notice),
      ...describeDifferences(inCommits, policy.commits),
      ...(violations ? describeBody(inBody, policy) : []),
      ...(authors.length > 0 ? [`written by ${oneLine(authors.join(", "))}`] : []),
      describeSummary(range.summary),
    ];
    return { exit, text: text.join("\n"), json: null };
  }
  const json: CommitsReport = {
    schema: { name: "team.commits", version: 1 },
    format: 1,
    ref,
    since: range.since,
    commits: range.commits.map(commitEntry),
    skipped: range.summary.skipped,
    pull_request: violations,
    differences: [...inCommits, ...inBody].map(differenceEntry),
    notes,
    summary: { ...range.summary, ok },
    notice,
  };
  return { exit, text: "", json };
}

function commitEntry({ hash, subject, exempt, violations, authors }: ListedCommit): CommitsReport["commits"][number] {
  const passed = exempt ? "exempt" : "ok";
  return {
    hash,
    subject,
    status: violations.length > 0 ? "refused" : passed,
    exempt,
    findings: violations,
    ...(authors && { authors }),
  };
}

const NOTICE = "`teamgate check` is the older name of `teamgate commits check` and `teamgate pr check`";

/** With a ref this is `commits check`, and with only --pr it is `pr check`, exit ids included. */
export async function check(ref: string | undefined, options: CheckOptions): Promise<Outcome> {
  if (ref !== undefined) return commitsCheck(ref, options, NOTICE);
  if (options.pr === undefined || options.since !== undefined) {
    const message =
      options.pr === undefined ? "no commit, range or --pr was given" : "--since needs a commit or a range to check";
    throw new Failure("invocation", message, "see teamgate check --help");
  }
  return prCheck(options.pr, options.file, NOTICE).catch((error: unknown) => {
    throw error instanceof Failure ? new Failure(`pr.${error.id}`, error.message, error.repair) : error;
  });
}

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

async function readBody(path: string, failureId: string): Promise<string> {
  const body = path === "-" ? await readAll(process.stdin) : await readText(path, failureId);
  if (body === null)
    throw new Failure(failureId, `the body's file ${path} does not exist`, "name a file, or - for standard input");
  // No pattern would match in UTF-16, which is what PowerShell's ">" writes.
  if (body.includes("\0")) throw new Failure(failureId, "the pull request body is not UTF-8 text", "save it as UTF-8");
  return body;
}

function describeBody(differences: readonly Difference[], policy: Policy): string[] {
  const verdict = `the pull request body ${differences.length > 0 ? "was refused" : "passed"}`;
  return [...describeDifferences(differences, policy.bodies), verdict];
}

function describeNotes(notes: readonly string[], notice: string | null): string[] {
  return [...(notice ? [notice] : []), ...notes].map((note) => `note: ${note}`);
}

function differenceEntry({ what, repair }: Difference): PrReport["differences"][number] {
  return { what, repair, who: "any seat" };
}

function violationsOf(body: string, policy: Policy): Violation[] {
  try {
    return checkBody(body, policy);
  } catch (error) {
    throw error instanceof RunawayPattern ? new Failure("file-invalid", error.message, error.repair) : error;
  }
}
