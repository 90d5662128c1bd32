import { type CheckedCommit, checkCommits } from "../../../gates/signatures/rules/check.js";
import { needsOnlySigning } from "../../../gates/signatures/rules/signature-violations.js";
import { linesAsSeen, linesOf } from "../../../policy/lines.js";
import type { Policy } from "../../../policy/policy.js";
import { signDraft } from "./draft.js";

/** A stored message has no comments: every line of it stays. */
const AS_STORED = { comment: "#", stripsComments: false };

/**
 * A refused commit's message with a signature in the right place, or null if that would not make it pass. An existing
 * signature is moved, so `ownSignature` is called only for a message that has none.
 */
export function signedMessage(
  { commit, violations }: CheckedCommit,
  ownSignature: () => string,
  policy: Policy,
): { message: string; signature: string } | null {
  if (!needsOnlySigning(violations)) return null;
  const { accepted, hasShape } = policy.commits;
  const written = linesOf(commit.message).flatMap(linesAsSeen).filter(hasShape);
  const existing = written.find((line) => accepted.has(line));
  if (written.length > 0 && !existing) return null;

  const signature = existing ?? ownSignature();
  const signed = signDraft(commit.message, signature, policy.commits, AS_STORED);
  // Moving a signature out of its own paragraph leaves two empty lines behind.
  const message = existing ? signed.replace(/\n{3,}/g, "\n\n") : signed;
  const passes = checkCommits([{ ...commit, message }], policy).every((after) => after.violations.length === 0);
  return passes ? { message, signature } : null;
}
