import { lastAuthoredLine } from "../../../policy/footers.js";
import { signatureLines } from "../../../policy/identity.js";
import { linesAsSeen, linesOf, paragraphStart } from "../../../policy/lines.js";
import type { Policy, Signatures } from "../../../policy/policy.js";
import { plainTrailerLines, trailersOf } from "./trailers.js";

export type ViolationKind =
  "forbidden" | "signature-missing" | "signature-misplaced" | "signature-in-prose" | "signature-unknown";

export interface Violation {
  kind: ViolationKind;
  /** Never quotes the line, so it can be published. */
  message: string;
  line?: number;
  /** The line itself. For the local report only: it may be forbidden text. */
  text?: string;
}

export type TextKind = "commit" | "body";

/** What is wrong with a text's signature. Empty when an accepted one is in position. */
export function signatureViolations(text: string, kind: TextKind, signatures: Signatures): Violation[] {
  const { accepted, template, position } = signatures;
  const asTrailer = kind === "commit" && position === "trailer";
  if (asTrailer && plainTrailerLines(text).some((line) => accepted.has(line))) return [];

  const lines = linesOf(text);
  const first = lines.findIndex((line) => accepted.has(line));
  if (first >= 0 && isInPosition(text, lines, kind, signatures)) return [];

  const place = placeOf(kind, signatures);
  if (first >= 0) {
    const at = { line: first + 1, text: lines[first] ?? "" };
    const inProse = "the signature shares its paragraph with prose, so git reads no trailer";
    if (asTrailer && isAmongProse(lines, first)) return [{ kind: "signature-in-prose", message: inProse, ...at }];
    return [{ kind: "signature-misplaced", message: `the signature is not ${place}`, ...at }];
  }
  const unknown = lines.flatMap((line, index): Violation[] =>
    signatures.hasShape(line)
      ? [{ kind: "signature-unknown", message: "the signature names no seat of the team", line: index + 1, text: line }]
      : [],
  );
  if (unknown.length > 0) return unknown;
  const message = `no signature: expected "${template}" ${place}${lookalikeHint(lines, signatures)}`;
  return [{ kind: "signature-missing", message }];
}

/** Under `attribution: any` a signature is optional, but must name a model that the team has. */
export function unknownModels(whole: string, policy: Policy): Violation[] {
  const message = "the signature names a model that the team does not have";
  return signatureLines(whole, policy)
    .filter(({ signers }) => signers.length === 0)
    .map(({ line, text }) => ({ kind: "signature-unknown", message, line, text }));
}

function lookalikeHint(lines: readonly string[], { hasShape }: Signatures): string {
  const index = lines.findIndex((line) => linesAsSeen(line).some(hasShape));
  return index < 0 ? "" : `; line ${index + 1} looks like one, but is indented or has invisible characters`;
}

function isInPosition(text: string, lines: string[], kind: TextKind, { position, accepted }: Signatures): boolean {
  if (position === "anywhere") return true;
  const isSignature = (line: string = ""): boolean => accepted.has(line);
  if (position === "trailer" && kind === "commit")
    return trailersOf(text).some(({ index }) => isSignature(lines[index]));
  const last = lastAuthoredLine(lines, isSignature);
  const start = position === "trailer" ? paragraphStart(lines, last) : last;
  return last >= 0 && lines.slice(start, last + 1).some(isSignature);
}

function isAmongProse(lines: readonly string[], index: number): boolean {
  const last = lines.findLastIndex((line) => line !== "");
  const start = paragraphStart(lines, last);
  return index >= start && lines.slice(start, last + 1).some((line) => !/^[A-Za-z0-9-]+: +\S/.test(line));
}

function placeOf(kind: TextKind, { position }: Signatures): string {
  if (position === "anywhere") return "on a line of its own";
  if (position === "last-line") return "in the last line";
  return kind === "commit" ? "in the final trailer block" : "in the last paragraph";
}

/** Whether signing would fix it. Signing never fixes forbidden text, or a signature that names an unknown model. */
export function isFixedBySigning({ kind }: Violation): boolean {
  return kind === "signature-missing" || kind === "signature-misplaced" || kind === "signature-in-prose";
}

export function needsOnlySigning(violations: readonly Violation[]): boolean {
  return violations.length > 0 && violations.every(isFixedBySigning);
}

/** What is still wrong with a text once someone has taken authorship of it. */
export function afterSigning(violations: readonly Violation[]): Violation[] {
  return violations.filter((violation) => !isFixedBySigning(violation));
}

export function lacksSignature(violations: readonly Violation[]): boolean {
  return violations.some(({ kind }) => kind === "signature-missing");
}
