import { agentCoauthors, labOfAddress } from "../signatures/agent-coauthors.js";
import type { Commit } from "../signatures/check.js";
import { linesOf } from "../signatures/lines.js";
import { forbiddenPatterns, scan } from "../signatures/patterns.js";
import type { Policy } from "../team/policy.js";

const LINKS = forbiddenPatterns([], ["agent-links"]);
const FOOTER = /^\W{0,4}(generated (with|by) \[?(claude code|codex)|made[- ]with:? \[?cursor)/im;
/** Tools that have no address of their own, and teams with a convention of their own. */
const TRAILER =
  /^((agent-signature|executed-by|(agent|claude|copilot|entire)-session):|(assisted|co-authored)-by:[^<\n]{0,60}\b(claude[ :-](code|claude|opus|sonnet|haiku)|codex|gemini|gpt|aider|droid)\b)/im;

/** Whether a message or a body shows that an agent wrote it: a signature, a co-author, a footer or a conversation link. */
export function showsAgent(text: string, { commits, bodies }: Policy): boolean {
  return (
    linesOf(text).some((line) => commits.hasShape(line) || bodies.hasShape(line)) ||
    agentCoauthors(text).length > 0 ||
    FOOTER.test(text) ||
    TRAILER.test(text) ||
    scan([text], LINKS).flat().length > 0
  );
}

export function isAgentCommit({ message, authorEmail }: Commit, policy: Policy): boolean {
  return labOfAddress(authorEmail) !== null || showsAgent(message, policy);
}

/** An address that is no person's, whatever it commits. */
export function isMachineAddress(address: string): boolean {
  return labOfAddress(address) !== null || /\[bot\]@|^(noreply|actions?|github-actions)@github\.com$/i.test(address);
}
