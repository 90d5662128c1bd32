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
  // Git aborts a commit whose message is empty, so do not sign one.
  if (storedMessage(draft, cleanup) === "" || isSigned(draft)) return draft;

  const lines = draft.split("\n");
  const isKept = keptBy(linesOf(draft), cleanup);
  const isText = (line: string, index: number): boolean => line.trim() !== "" && isKept(line, index);
  const subject = lines.findIndex(isText);
  // The hook cannot tell whether git will strip its list of conflicts, so sign above it. Git finds a trailer there
  // either way.
  const conflicts = signatures.position === "trailer" ? closingConflicts(lines) : lines.length;
  const end = lines.slice(0, Math.max(conflicts, subject + 1)).findLastIndex(isText) + 1;
  const written = lines.slice(0, end).filter((line, index) => index === subject || line.trimEnd() !== signature);
  const above = written.join("\n").trimEnd();
  const signedAfter = (gap: string): string => `${above}${gap}${signature}\n${lines.slice(end).join("\n")}`;

  // Git reads trailers only from the last paragraph, so join existing ones and do not start a new paragraph.
  const joins = trailersOf(storedMessage(above, cleanup)).length > 0 && trailersOf(`-\n\n${signature}`).length > 0;
  return joins && isSigned(signedAfter("\n")) ? signedAfter("\n") : signedAfter("\n\n");
}

function closingConflicts(lines: readonly string[]): number {
  const start = lines.lastIndexOf("# Conflicts:");
  return start >= 0 && lines.slice(start).every((line) => /^(#|$)/.test(line)) ? start : lines.length;
}

function keptBy(lines: readonly string[], cleanup: Cleanup): (line: string, index: number) => boolean {
  const comment = cleanup.comment === "auto" ? chosenComment(lines) : cleanup.comment;
  // Git follows its own `>8` cut line with a comment. The same line typed into `-m` cuts nothing.
  const cut = lines.findIndex((line, index) => line === comment + SCISSORS && lines[index + 1]?.startsWith(comment));
  return (line, index) => (cut < 0 || index < cut) && !(cleanup.stripsComments && line.startsWith(comment));
}

/** Finds the comment character that `auto` chose. Git writes it alone on a line, or before its `>8` cut line. */
function chosenComment(lines: readonly string[]): string {
  const own = lines.findLast((line) => line !== "" && AUTO_COMMENTS.includes(line.replace(SCISSORS, "")));
  return own?.charAt(0) || "#";
}
