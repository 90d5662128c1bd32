import { counted } from "../../../base/strings.js";
import { AGENTS } from "../../../policy/agents.js";
import { forbiddenPatterns, type Pattern, scan } from "../../../policy/patterns.js";
import type { Commit } from "../../../ports/commit.js";

export const AGENT_LINKS = forbiddenPatterns([], ["agent-links"]);

/** For each agent, a pattern that matches its conversation links. */
const LINK_WRITERS: Readonly<Record<string, RegExp>> = {
  Claude: /claude\.ai\/code\/|^claude-session:/i,
  Codex: /chatgpt\.com\/codex\//i,
  Jules: /jules\.google\.com\//i,
  Cursor: /cursor\.com\//i,
  Copilot: /\/sessions\/[0-9a-f]{8}-|^copilot-session:/i,
  Devin: /devin(\.ai|enterprise\.com)\//i,
  Amp: /ampcode\.com\//i,
  OpenCode: /(opencode|opncd)\.ai\//i,
};

/** For each agent that links to its conversations in these commits: how often, and how to stop it. Quotes no link. */
export function linkAdvice(commits: readonly Commit[], forbidden: readonly Pattern[]): string[] {
  const messages = commits.map(({ message }) => message);
  const [refused, known] = [scan(messages, forbidden), scan(messages, AGENT_LINKS)];
  return AGENTS.flatMap(({ name, linksOff }) => {
    const count = (hits: typeof known): number =>
      hits.filter((inCommit) => inCommit.some(({ text }) => LINK_WRITERS[name]?.test(text))).length;
    const isRefused = count(refused) > 0;
    const seen = count(isRefused ? refused : known);
    if (seen === 0) return [];
    const effect = isRefused ? "which the gate refuses" : "which forbid: [agent-links] would refuse";
    const repair = linksOff
      ? `To stop it, ${linksOff}`
      : "No setting is known to stop it, so ask it not to in its instructions";
    return [`${name} linked to its conversation in ${counted(seen, "commit")}, ${effect}. ${repair}`];
  });
}
