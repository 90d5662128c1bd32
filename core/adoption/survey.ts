import type { Commit } from "../signatures/check.js";
import type { Policy } from "../team/policy.js";
import { isAgentCommit, isMachineAddress } from "./agent-traces.js";

/** The team is proposed from this many of the newest commits. Older ones only cast doubt on an address. */
export const RECENT_COMMITS = 1000;

export interface Address {
  address: string;
  /** How many agents' commits name it, as author or co-author. */
  agentCommits: number;
}

/** What a history shows of who works in a repository. It takes commits newest first, and keeps only the recent ones. */
export class Survey {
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

  /** The recent authors that could be people, the most active first. */
  addresses(): Address[] {
    const authored = new Map<string, number>();
    for (const address of this.recent.map(({ authorEmail }) => authorEmail.toLowerCase()))
      authored.set(address, (authored.get(address) ?? 0) + 1);
    return [...authored]
      .sort(([, a], [, b]) => b - a)
      .map(([address]) => address)
      .filter((address) => address.trim() !== "" && !isMachineAddress(address))
      .map((address) => ({ address, agentCommits: this.agentCommits.get(address) ?? 0 }));
  }
}
