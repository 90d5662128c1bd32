import { clipped, shortSha } from "../../../base/strings.js";
import { type Block, joined, section, type Text, t } from "../../../base/text.js";
import { writersOfCommit } from "../../../policy/identity.js";
import { subjectOf } from "../../../policy/lines.js";
import type { Policy } from "../../../policy/policy.js";
import { redactor } from "../../../policy/redact.js";
import type { Writer } from "../../../policy/writers.js";
import type { Commit } from "../../../ports/commit.js";

const COMMITS_SHOWN = 100;
const NAMES_SHOWN = 10;

type Authored = Commit & { authorLogin?: string | null };

/** The seats and agents that wrote a commit, or else its author's login or email address. Empty for a merge commit. */
export function authorNames(commit: Authored, policy: Policy, ofWholePull: readonly Writer[] = []): string[] {
  if (commit.parentCount > 1) return [];
  const names = new Set([...writersOfCommit(commit, policy), ...ofWholePull].map(({ name }) => name));
  return names.size > 0 ? [...names] : [commit.authorLogin ?? commit.authorEmail];
}

/** How many commits each author has. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(names: readonly string[]): void {
    for (const name of names) this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }

  /** Such as `Claude (3)`, for the authors with the most commits, then how many others there are. */
  busiest(most: number): string[] {
    const all = [...this.counts].sort(([, a], [, b]) => b - a).map(([name, count]) => `${name} (${count})`);
    return all.length > most ? [...all.slice(0, most), `${all.length - most} more`] : all;
  }
}

/** What a pass says under `attribution: any`: the end of its headline, and each commit with its authors. */
export function whoWroteWhat(
  commits: readonly Authored[],
  pull: { opener: string; writers: readonly Writer[]; squashed: ReadonlyMap<string, readonly Writer[]> } | null,
  policy: Policy,
): { summary: Text; details: Block[] } {
  const redact = redactor(policy.patterns);
  const tally = new Tally();
  const lines = commits.flatMap((commit) => {
    const authorLogin = commit.authorLogin ?? pull?.opener ?? null;
    const more = [...(pull?.writers ?? []), ...(pull?.squashed.get(commit.hash) ?? [])];
    const found = authorNames({ ...commit, authorLogin }, policy, more);
    const names = found.slice(0, NAMES_SHOWN).map((name) => clipped(redact(name), 80));
    tally.add(names);
    const subject = clipped(subjectOf(commit.message), 80);
    return names.length > 0 ? [t`${shortSha(commit.hash)} ${subject}: ${joined(names)}`] : [];
  });
  const earlier = lines.length > COMMITS_SHOWN ? [t`${lines.length - COMMITS_SHOWN} earlier commits`] : [];
  return {
    summary: lines.length > 0 ? t`. Written by ${joined(tally.busiest(3))}` : [],
    details: section("Who wrote what", [...earlier, ...lines.slice(-COMMITS_SHOWN)]),
  };
}
