import { inParallel } from "../../base/in-parallel.js";
import { PullContext } from "../../context/pull-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import { BLOCKED_COMMITS_PATH } from "../../ledger/paths.js";
import type { FindingHistory } from "../../ledger/thread-record.js";
import { ownHeader } from "../../ledger/transact.js";
import { blocks, findingsOf } from "./rules/findings.js";

/** Some findings of another pull request. */
export interface FindingsFrom {
  pull: number;
  findings: FindingHistory[];
}

/**
 * Adds a pull request's blocking findings to the index, including any from before there was one.
 * Returns the commits that have gained a finding.
 */
export async function indexBlockedCommits({ context, pull }: PullContext, ledger: Ledger): Promise<string[]> {
  if (pull.state === "merged" && context.isIntegration(pull.base.branch)) return [];
  // A commit's entry counts its findings and their reopenings, so each write that adds either adds one line.
  const counts = new Map<string, number>();
  for (const { raised, acts } of (await ledger.thread(pull.number)).findings) {
    if (raised.claim.severity !== "blocking" || !raised.commit || raised.origin) continue;
    const reopenings = acts.filter(({ type }) => type === "finding.reopened").length;
    counts.set(raised.commit, (counts.get(raised.commit) ?? 0) + 1 + reopenings);
  }
  if (counts.size === 0) return [];

  const known = new Set((await ledger.events(BLOCKED_COMMITS_PATH)).map(({ source }) => source));
  const fresh = [...counts]
    .map(([commit, count]) => ({ commit, source: `blocked:${pull.number}:${commit.slice(0, 12)}:${count}` }))
    .filter(({ source }) => !known.has(source));
  for (const { commit, source } of fresh)
    await ledger.add(BLOCKED_COMMITS_PATH, {
      ...ownHeader(context, commit, source),
      type: "commit.blocked",
      pull: pull.number,
    });
  return fresh.map(({ commit }) => commit);
}

/** The blocking findings that other pull requests have on this one's commits, and that have not landed. */
export async function findingsOnHeldCommits(pr: PullContext, ledger: Ledger): Promise<FindingsFrom[]> {
  const { context, pull } = pr;
  // The commits of an integration branch have already been through the gates.
  if (!pull.head.isFork && context.isIntegration(pull.head.branch)) return [];
  const entries = (await ledger.events(BLOCKED_COMMITS_PATH)).flatMap((event) =>
    event.type === "commit.blocked" && event.pull !== pull.number ? [event] : [],
  );
  if (entries.length === 0) return [];

  const held = new Set<string | null>((await pr.comparison()).commits.map(({ hash }) => hash));
  const others = new Set(entries.filter(({ commit }) => held.has(commit)).map((entry) => entry.pull));
  return inParallel([...others], async (number) => ({
    pull: number,
    findings: (await unlandedFindings(pr, number, ledger)).filter(
      ({ raised }) => raised.claim.severity === "blocking" && held.has(raised.commit),
    ),
  }));
}

/** A merge into some other branch keeps what still blocked it, or merging into a scratch branch would drop findings. */
async function unlandedFindings(pr: PullContext, number: number, ledger: Ledger): Promise<FindingHistory[]> {
  const { context, pull } = pr;
  const [other, record] = await Promise.all([context.repo.pulls.get(number), ledger.thread(number)]);
  if (other?.state !== "merged") return record.findings;
  if (context.isIntegration(other.base.branch) || other.base.branch === pull.trunk) return [];
  const { findings } = findingsOf(record, await new PullContext(context, other).facts(record));
  const blocking = new Set(findings.filter(blocks).map(({ id }) => id));
  return record.findings.filter(({ raised }) => blocking.has(raised.finding));
}
