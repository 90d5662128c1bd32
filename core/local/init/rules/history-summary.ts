import { groupBy } from "../../../base/lists.js";
import { linesOf } from "../../../policy/lines.js";
import { marksOf } from "../../../policy/marks.js";
import type { Policy } from "../../../policy/policy.js";
import type { Commit } from "../../../ports/commit.js";
import { isAgentCommit, isMachineAddress, loginOfAddress } from "./agent-traces.js";

/** Seats come from this many recent commits. Older ones only show which addresses agents have used. */
const RECENT_COMMITS = 1000;
/** How many recent agent commits decide whether the team signs. It is small, as signing may be new. */
const SAMPLE_COMMITS = 100;
const MAX_SHARED = 5;

/** An address, and how many agents' commits name it as author or co-author. */
export type Address = { address: string; agent_commits: number };

/** Summarizes who commits to a repository. Add commits newest first; only the recent ones are kept. */
export class HistorySummary {
  readonly recent: Commit[] = [];
  private readonly agentCommits = new Map<string, number>();

  constructor(private readonly policy: Policy) {}

  add(commit: Commit): void {
    if (this.recent.length < RECENT_COMMITS) this.recent.push(commit);
    if (!isAgentCommit(commit, this.policy)) return;
    const coauthors = [...commit.message.matchAll(/^co-authored-by:[^<\n]*<([^>\n]+)>/gim)].map(([, one = ""]) => one);
    for (const address of new Set([commit.authorEmail, ...coauthors].map((one) => one.toLowerCase())))
      this.agentCommits.set(address, (this.agentCommits.get(address) ?? 0) + 1);
  }

  /** `signature` if at least half of the agents' recent commits are signed. */
  suitedAttribution(): "signature" | "any" {
    const byAgents = this.recent
      .filter((commit) => commit.parentCount < 2 && isAgentCommit(commit, this.policy))
      .slice(0, SAMPLE_COMMITS);
    const signed = byAgents.filter(({ message }) => linesOf(message).some(this.policy.commits.hasShape));
    return signed.length > 0 && signed.length * 2 >= byAgents.length ? "signature" : "any";
  }

  /** How many recent commits carry each agent's mark, the most active first. */
  agents(): { name: string; commits: number }[] {
    const names = this.recent.flatMap((commit) => [...new Set(marksOf(commit).map(({ agent }) => agent.name))]);
    return tally(names).map(([name, commits]) => ({ name, commits }));
  }

  /** The people's accounts that agents recently committed under, as far as no-reply addresses tell. */
  sharedLogins(): string[] {
    const used = this.recent.filter(
      (commit) => !isMachineAddress(commit.authorEmail) && isAgentCommit(commit, this.policy),
    );
    const logins = tally(used.flatMap(({ authorEmail }) => loginOfAddress(authorEmail) ?? []));
    return logins.slice(0, MAX_SHARED).map(([login]) => login);
  }

  /** The recent authors that could be people, the most active first. */
  addresses(): Address[] {
    return tally(this.recent.map(({ authorEmail }) => authorEmail.toLowerCase()))
      .filter(([address]) => address.trim() !== "" && !isMachineAddress(address))
      .map(([address]) => ({ address, agent_commits: this.agentCommits.get(address) ?? 0 }));
  }
}

/** Each value with its count, the most frequent first. */
export function tally(values: readonly string[]): [string, number][] {
  const groups = [...groupBy(values, (value) => value)];
  return groups.map(([value, all]): [string, number] => [value, all.length]).sort(([, a], [, b]) => b - a);
}
