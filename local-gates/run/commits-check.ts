import { Failure } from "../../core/base/failure.js";
import { oneLine } from "../../core/base/text.js";
import { checkBody } from "../../core/gates/signatures/rules/check.js";
import { checkRange, type ListedCommit } from "../../core/local/commits/check-range.js";
import {
  bodyDifferences,
  commitDifferences,
  describeDifferences,
  describeSummary,
} from "../../core/local/commits/report.js";
import { LocalHistory } from "../../core/local/system/git/local-history.js";
import type { CommitsReport } from "../../schema/generated/reports/commits.js";
import type { Outcome } from "../cli/command.js";
import { openSignatureRules } from "../signature-policy.js";
import { describeBody, describeNotes, differenceEntry, prCheck, readBody } from "./pr-check.js";

const AUTHORS_SHOWN = 12;

export interface CheckOptions {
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
