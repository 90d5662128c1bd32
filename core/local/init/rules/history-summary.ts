import { linesOf } from "../../../policy/lines.js";
import { marksOf } from "../../../policy/marks.js";
import type { Policy } from "../../../policy/policy.js";
import type { Commit } from "../../../ports/commit.js";
import { isAgentCommit, isMachineAddress, loginOfAddress } from "./agent-traces.js";

/** Seats come from this many recent commits. Older ones only show which addresses agents have used. */
const RECENT_COMMITS = 1000;
/** How many recent agent commits decide whether the team signs. It is small, as signing may be new. */
const SAMPLE_COMMITS = 100;

export interface Address {
  address: string;
  /** How many agents' commits name it, as author or co-author. */
  agentCommits: number;
}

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

  /** Whether at least half of the agents' recent commits are signed. */
  isSigned(): boolean {
    const byAgents = this.recent
      .filter((commit) => commit.parentCount < 2 && isAgentCommit(commit, this.policy))
      .slice(0, SAMPLE_COMMITS);
    const signed = byAgents.filter(({ message }) => linesOf(message).some(this.policy.commits.hasShape));
    return signed.length > 0 && signed.length * 2 >= byAgents.length;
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
    return tally(used.flatMap(({ authorEmail }) => loginOfAddress(authorEmail) ?? [])).map(([login]) => login);
  }

  /** The recent authors that could be people, the most active first. */
  addresses(): Address[] {
    return tally(this.recent.map(({ authorEmail }) => authorEmail.toLowerCase()))
      .filter(([address]) => address.trim() !== "" && !isMachineAddress(address))
      .map(([address]) => ({ address, agentCommits: this.agentCommits.get(address) ?? 0 }));
  }
}

/** Each value with its count, the most frequent first. */
function tally(values: readonly string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}
