import { agentOfAddress } from "../../../policy/agents.js";
import { linesOf } from "../../../policy/lines.js";
import { coauthorMarks, marksOf } from "../../../policy/marks.js";
import { scan } from "../../../policy/patterns.js";
import type { Policy } from "../../../policy/policy.js";
import type { Commit } from "../../../ports/commit.js";
import { AGENT_LINKS } from "./link-advice.js";

const FOOTER = /^\W{0,4}(generated (with|by) \[?(claude code|codex)|made[- ]with:? \[?cursor)/im;
/** Trailers from tools that have no email address of their own, and from teams' own conventions. */
const TRAILER =
  /^((agent-signature|executed-by|(agent|claude|copilot|entire)-session):|(assisted|co-authored)-by:[^<\n]{0,60}\b(claude[ :-](code|claude|opus|sonnet|haiku)|codex|gemini|gpt|aider|droid)\b)/im;

/** Whether a message or a body shows that an agent wrote it: a signature, a co-author, a footer or a conversation link. */
export function showsAgent(text: string, { commits, bodies }: Policy): boolean {
  return (
    linesOf(text).some((line) => commits.hasShape(line) || bodies.hasShape(line)) ||
    coauthorMarks(text).length > 0 ||
    FOOTER.test(text) ||
    TRAILER.test(text) ||
    scan([text], AGENT_LINKS).flat().length > 0
  );
}

export function isAgentCommit(commit: Commit, policy: Policy): boolean {
  return marksOf(commit).length > 0 || showsAgent(commit.message, policy);
}

/** Whether the address belongs to an agent, a bot or GitHub itself. */
export function isMachineAddress(address: string): boolean {
  return agentOfAddress(address) !== null || /\[bot\]@|^(noreply|actions?|github-actions)@github\.com$/i.test(address);
}

/** The GitHub login in a no-reply address, lower-cased. */
export function loginOfAddress(address: string): string | null {
  return /^(?:\d+\+)?([^@]+)@users\.noreply\.github\.com$/.exec(address.toLowerCase())?.[1] ?? null;
}
