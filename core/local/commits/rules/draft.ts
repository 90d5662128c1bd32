import { signatureViolations } from "../../../gates/signatures/rules/signature-violations.js";
import { trailersOf } from "../../../gates/signatures/rules/trailers.js";
import { linesOf } from "../../../policy/lines.js";
import type { Signatures } from "../../../policy/policy.js";

/** How git will tidy a message file once the commit-msg hook has seen it. */
export interface Cleanup {
  /** `core.commentChar`, which may be `auto`. */
  comment: string;
  stripsComments: boolean;
}

const SCISSORS = " ------------------------ >8 ------------------------";
const AUTO_COMMENTS = "#;@!$%^&|:";

/** The message that git will store from this file. Line numbers in it are those of the commit. */
export function storedMessage(draft: string, cleanup: Cleanup): string {
  const lines = linesOf(draft);
  const kept = lines.filter(keptBy(lines, cleanup));
  const tidy = kept.filter((line, index) => line !== "" || (kept[index - 1] ?? "") !== "");
  return tidy.join("\n").trimEnd();
}

/** The file with this signature in position, above git's comments and the diff of `git commit -v`. */
export function signDraft(draft: string, signature: string, signatures: Signatures, cleanup: Cleanup): string {
  const only = { ...signatures, accepted: new Map([[signature, []]]) };
  const isSigned = (text: string): boolean =>
    signatureViolations(storedMessage(text, cleanup), "commit", only).length === 0;
  // An empty message is how a commit is called off.
  if (storedMessage(draft, cleanup) === "" || isSigned(draft)) return draft;

  const lines = draft.split("\n");
  const isKept = keptBy(linesOf(draft), cleanup);
  const isText = (line: string, index: number): boolean => line.trim() !== "" && isKept(line, index);
  const subject = lines.findIndex(isText);
  // `git cherry-pick --continue` strips its list of conflicts without telling the hook. Kept, it hides no trailer.
  const conflicts = signatures.position === "trailer" ? closingConflicts(lines) : lines.length;
  const end = lines.slice(0, Math.max(conflicts, subject + 1)).findLastIndex(isText) + 1;
  const written = lines.slice(0, end).filter((line, index) => index === subject || line.trimEnd() !== signature);
  const above = written.join("\n").trimEnd();
  const signedAfter = (gap: string): string => `${above}${gap}${signature}\n${lines.slice(end).join("\n")}`;

  // A paragraph of its own would turn the trailers above it into prose.
  const joins = trailersOf(storedMessage(above, cleanup)).length > 0 && trailersOf(`-\n\n${signature}`).length > 0;
  return joins && isSigned(signedAfter("\n")) ? signedAfter("\n") : signedAfter("\n\n");
}

function closingConflicts(lines: readonly string[]): number {
  const start = lines.lastIndexOf("# Conflicts:");
  return start >= 0 && lines.slice(start).every((line) => /^(#|$)/.test(line)) ? start : lines.length;
}

function keptBy(lines: readonly string[], cleanup: Cleanup): (line: string, index: number) => boolean {
  const comment = cleanup.comment === "auto" ? chosenComment(lines) : cleanup.comment;
  // Git explains its own scissors in a comment below them. Typed into `-m`, they cut nothing.
  const cut = lines.findIndex((line, index) => line === comment + SCISSORS && lines[index + 1]?.startsWith(comment));
  return (line, index) => (cut < 0 || index < cut) && !(cleanup.stripsComments && line.startsWith(comment));
}

/** Git does not say which character it chose, but its own comments hold it alone on a line, or with the scissors. */
function chosenComment(lines: readonly string[]): string {
  const own = lines.findLast((line) => line !== "" && AUTO_COMMENTS.includes(line.replace(SCISSORS, "")));
  return own?.charAt(0) || "#";
}
