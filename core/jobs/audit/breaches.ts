import type { Breach } from "../../../schema/generated/ledger-event.js";
import { onceEach } from "../../base/once.js";
import { StaleRead } from "../../base/stale-read.js";
import type { Host } from "../../context/host.js";
import type { JobOf } from "../../context/job.js";
import { readPosted } from "../../context/read-reports.js";
import { stateAtMerge } from "../../context/rules/gate-at-merge.js";
import { Ledger } from "../../ledger/ledger.js";
import { threadPath } from "../../ledger/paths.js";
import { type Hit, RunawayPattern, scan } from "../../policy/patterns.js";
import type { Policy } from "../../policy/policy.js";
import type { HostedCommit } from "../../ports/commit.js";
import type { MergedPull } from "../../ports/pushes.js";
import type { Gate } from "../../verdict/verdict.js";

/** A push to an integration branch, and the gates that branch requires. */
type AuditedPush = JobOf<"audit"> & { host: Host; policy: Policy; gates: readonly Gate[] };

type UnmetGate = Omit<Extract<Breach, { kind: "gate" }>, "kind" | "pull">;
type MergedPullOf = (commit: HostedCommit) => Promise<MergedPull | null>;

/** GitHub links a merged commit to its pull request some time after the push. A wrong record would be permanent. */
const LONGEST_LINK_LAG_MS = 3 * 60_000;

/** Every way in which a push bypassed the gates. Empty for an ordinary merge. */
export async function breachesOf(push: AuditedPush): Promise<Breach[]> {
  const { before, after } = push;
  const { history } = push.host.repo;
  if (!(await history.contains(after, before))) return [{ kind: "force-push", dropped: before }];

  const { commits } = await history.compare(before, after);
  const byHash = new Map(commits.map((commit) => [commit.hash, commit]));
  const mainline = (await history.mainline(after)).flatMap((hash) => byHash.get(hash) ?? []);
  const mergedPullOf: MergedPullOf = onceEach((commit: HostedCommit) => findMergedPull(push, commit));
  const breaches = await mergeBreaches(push, mainline, mergedPullOf);
  if (!push.gates.includes("signatures")) return breaches;

  const isDirect = breaches.some(({ kind }) => kind === "direct-push");
  const scanned = isDirect ? commits : mainline;
  const found = hitsIn(scanned, push.policy);
  for (const [index, commit] of scanned.entries()) {
    const hits = found[index];
    if (!hits?.length) continue;
    const merged = isDirect ? null : await mergedPullOf(commit);
    const unjudged = isDirect ? hits : merged ? hitsAddedAtMerge(hits, await judgedTexts(push, merged)) : [];
    for (const { line, pattern } of unjudged) breaches.push({ kind: "forbidden", commit: commit.hash, line, pattern });
  }
  return breaches;
}

/** `mainline` is the pushed commits on the branch's first-parent history, newest first. */
async function mergeBreaches(
  push: AuditedPush,
  mainline: HostedCommit[],
  mergedPullOf: MergedPullOf,
): Promise<Breach[]> {
  const [tip, oldest] = [mainline[0], mainline.at(-1)];
  if (!tip || !oldest) return [];
  const last = await mergedPullOf(tip);
  // A merge queue or a fast-forward pushes the same commit that the gates passed, so that commit is enough to check.
  if ((await unmetGates(push, tip.hash, last?.mergedAt ?? null)).length === 0) return [];

  // If the oldest and newest commits belong to one pull request (a rebase merge), so do all between.
  const isOneMerge = last !== null && last.number === (await mergedPullOf(oldest))?.number;
  const breaches: Breach[] = [];
  const seen = new Set<number>();
  for (const commit of isOneMerge ? [tip] : mainline) {
    const merged = await mergedPullOf(commit);
    if (!merged) return [...breaches, { kind: "direct-push", commit: commit.hash }];
    if (seen.has(merged.number)) continue;
    seen.add(merged.number);
    for (const unmet of await unmetGates(push, merged.head, merged.mergedAt))
      breaches.push({ kind: "gate", pull: merged.number, ...unmet });
  }
  return breaches;
}

async function findMergedPull({ host, branch, at = 0 }: AuditedPush, commit: HostedCommit): Promise<MergedPull | null> {
  const merged = (await host.repo.pushes.mergedPullsOf(commit.hash)).find(({ trunk }) => trunk === branch);
  if (!merged && host.now().getTime() < at + LONGEST_LINK_LAG_MS)
    throw new StaleRead("the pull request of a pushed commit", at, LONGEST_LINK_LAG_MS);
  return merged ?? null;
}

async function unmetGates({ host, gates }: AuditedPush, commit: string, when: string | null): Promise<UnmetGate[]> {
  const posted = await readPosted(host, commit);
  return gates.flatMap((gate) => {
    const state = stateAtMerge(gate, posted, when);
    return state === "passed" ? [] : [{ gate, state }];
  });
}

/** The hits in each commit's message. */
function hitsIn(commits: readonly HostedCommit[], { patterns }: Policy): Hit[][] {
  const messages = commits.map(({ message }) => message);
  try {
    return scan(messages, patterns);
  } catch (error) {
    // If a custom pattern is too slow, use only the built-in ones, so that the push is still recorded.
    if (!(error instanceof RunawayPattern)) throw error;
    const builtIn = patterns.filter(({ isBuiltIn }) => isBuiltIn);
    return scan(messages, builtIn);
  }
}

/** The texts known to have been judged. The title and body can be edited after a pass, so they count only if waived. */
async function judgedTexts({ host: { repo }, before }: AuditedPush, { number, head }: MergedPull): Promise<string[]> {
  const messages = (await repo.history.compare(before, head)).commits.map(({ message }) => message);
  const events = await new Ledger(repo.ledger).events(threadPath(number));
  const isWaived = events.some((event) => event.type === "waiver.granted" && event.gate === "signatures");
  const pull = isWaived ? await repo.pulls.get(number) : null;
  return pull ? [...messages, pull.title, pull.body] : messages;
}

/** Matches in a merge's message that are in no judged text. Ignores the bullets, `(#1)` and wrapping GitHub adds. */
function hitsAddedAtMerge(hits: readonly Hit[], judged: readonly string[]): Hit[] {
  const flat = (text: string): string => text.replace(/\s+/g, " ").trim();
  const seen = judged.map(flat).join("\n");
  return hits.filter(({ text }) => !seen.includes(flat(text).replace(/^\* | \(#\d+\)$/g, "")));
}
