import { Failure } from "../../base/failure.js";
import { authorNames, Tally } from "../../gates/signatures/report/who-wrote.js";
import { checkCommits, type Exemption } from "../../gates/signatures/rules/check.js";
import type { Violation } from "../../gates/signatures/rules/signature-violations.js";
import { subjectOf } from "../../policy/lines.js";
import type { Policy } from "../../policy/policy.js";
import type { LocalHistory } from "../system/git/local-history.js";

export interface RangeRequest {
  /** A range when it holds `..`, else one commit. */
  ref: string;
  /** Replaces the team file's `since`. */
  since?: string | undefined;
  /** Lists the commits that passed as well. They take memory in a long range. */
  listAll?: boolean;
}

export interface ListedCommit {
  hash: string;
  subject: string;
  authorEmail: string;
  exempt: Exemption | null;
  violations: Violation[];
  /** Only under `attribution: any`. */
  authors?: string[];
}

export interface CheckedRange {
  /** The full hash. */
  since: string | null;
  /** The refused commits, or all of them with `listAll`. Newest first. */
  commits: ListedCommit[];
  /** Empty unless `attribution` is `any`. */
  authors: Tally;
  summary: { commits: number; refused: number; exempt: number; skipped: number; ok: boolean };
}

/** Checks commits of a local repository. If it cannot, it throws a `Failure` with one of the `commits.*` exit ids. */
export async function checkRange(history: LocalHistory, policy: Policy, request: RangeRequest): Promise<CheckedRange> {
  const { ref } = request;
  const { whole, end } = await resolveRef(history, ref);
  const sinceName = request.since ?? policy.team.since;
  const total = sinceName === null ? null : await history.count([whole]);
  if (total === 0) throw emptyRange(ref);
  const since = sinceName === null ? null : await resolveSince(history, sinceName, ref, end);

  const commits: ListedCommit[] = [];
  const summary = { commits: 0, refused: 0, exempt: 0, skipped: 0, ok: true };
  const tally = new Tally();
  for await (const batch of history.commits(since ? [whole, `^${since}`] : [whole])) {
    summary.commits += batch.length;
    for (const { commit, exempt, violations } of checkCommits(batch, policy)) {
      if (exempt) summary.exempt += 1;
      if (violations.length > 0) summary.refused += 1;
      const authors = policy.settings.attribution === "any" ? authorNames(commit, policy) : undefined;
      if (authors) tally.add(authors);
      if (violations.length === 0 && !request.listAll) continue;
      const { hash, message, authorEmail } = commit;
      commits.push({ hash, subject: subjectOf(message), authorEmail, exempt, violations, ...(authors && { authors }) });
    }
  }
  if (total !== null) summary.skipped = total - summary.commits;
  if (summary.commits + summary.skipped === 0) throw emptyRange(ref);
  return { since, commits, authors: tally, summary: { ...summary, ok: summary.refused === 0 } };
}

async function resolveSince(history: LocalHistory, name: string, ref: string, end: string): Promise<string> {
  refuseOption(name);
  const since = await history.resolve(name);
  if (!since) throw new Failure("since-missing", `since "${name}" names no commit`, "correct it, or fetch that commit");
  if (await history.isAncestor(since, end)) return since;
  const message = `since "${name}" is not in the history of "${ref}"`;
  throw new Failure("since-unreachable", message, "rebase onto that commit, or pass another with --since");
}

async function resolveRef(history: LocalHistory, ref: string): Promise<{ whole: string; end: string }> {
  refuseOption(ref);
  const [, from, dots, to] = /^(.*?)(\.{2,3})(.*)$/s.exec(ref) ?? [];
  if (!dots) {
    const end = await history.resolve(ref);
    if (!end)
      throw new Failure("no-commit", `"${ref}" names no commit`, "name a commit, or a range such as main..HEAD");
    return { whole: `${end}^!`, end };
  }
  const [start, end] = await Promise.all([history.resolve(from || "HEAD"), history.resolve(to || "HEAD")]);
  if (start && end) return { whole: `${start}${dots}${end}`, end };
  const message = `the range "${ref}" cannot be resolved: "${(start ? to : from) || "HEAD"}" names no commit`;
  throw new Failure("range", message, "correct it, or fetch that commit");
}

function refuseOption(name: string): void {
  if (name.startsWith("-")) throw new Failure("not-a-ref", `"${name}" is not a ref`, "name a branch, tag or commit");
}

function emptyRange(ref: string): Failure {
  return new Failure("empty-range", `the range "${ref}" holds no commit`, "put the older end first, as in main..HEAD");
}
