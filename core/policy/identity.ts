// Who wrote a text, going by what the text says. The signature gate, the review gate and commands all ask here.
import { linesAsSeen, linesOf } from "./lines.js";
import { type Markable, marksOf } from "./marks.js";
import { familyOf } from "./model-names.js";
import type { Policy, Signatures } from "./policy.js";
import type { Seat } from "./team.js";
import { parseSignature, type Signer } from "./template.js";
import { assistingWriters, markedWriters, UNLISTED_AGENT, type Writer } from "./writers.js";

export const LONGEST_SIGNATURE = 300;
/** A colour code or an invisible character, which can stand in the middle of a template's keyword. */
const HIDDEN_CHARACTER = /[^\P{Cc}\t\n\r]|\p{Cf}/u;

/**
 * The signers that a line names: empty if it matches no seat, and null if it is not a signature. Under `attribution:
 * any`, another version of a seat's model counts as that seat.
 */
export function signersOfLine(line: string, form: Signatures, { settings }: Policy): readonly Signer[] | null {
  const exact = form.accepted.get(line);
  if (exact || !form.hasShape(line)) return exact ?? null;
  if (settings.attribution === "signature") return [];
  if (line === form.template.trimEnd()) return null;
  const parsed = parseSignature(form.template, line);
  if (line.length > LONGEST_SIGNATURE) return [];
  const sameModel = form.byFamily.get(familyOf(parsed.display)) ?? [];
  const sameRole = sameModel.filter(({ role }) => role === parsed.role);
  return sameRole.length > 0 ? sameRole : sameModel;
}

interface SignatureLine {
  line: number;
  text: string;
  form: Signatures;
  signers: readonly Signer[];
}

/** Every line that looks like a commit's or a body's signature, anywhere in the text. Lines count from 1. */
export function signatureLines(text: string, policy: Policy): SignatureLine[] {
  const found: SignatureLine[] = [];
  if (!hasKeyword(text, policy)) return found;
  text.split("\n").forEach((line, index) => {
    const signature = hasKeyword(line, policy) && readSignature(line.trimEnd(), index + 1, policy);
    if (signature) found.push(signature);
  });
  return found;
}

/** Prefers the form under which the line names a signer. */
function readSignature(text: string, line: number, policy: Policy): SignatureLine | null {
  let unknown: SignatureLine | null = null;
  for (const form of [policy.commits, policy.bodies]) {
    const signers = signersOfLine(text, form, policy);
    if (signers?.length) return { line, text, form, signers };
    if (signers) unknown ??= { line, text, form, signers };
  }
  return unknown;
}

function hasKeyword(text: string, { commits, bodies }: Policy): boolean {
  return text.includes(commits.keyword) || text.includes(bodies.keyword);
}

/** A signature counts anywhere in the text, so that misplacing it does not hide an author. */
export function writersOfText(text: string, policy: Policy): Writer[] {
  return signatureLines(text, policy).map(({ form, text: line, signers }) =>
    signers.length > 0 ? writerOf(line, form.template, signers, "signature") : UNLISTED_AGENT,
  );
}

export function writersOfCommit(commit: Markable, policy: Policy): Writer[] {
  const { message } = commit;
  const signed = [...writersOfText(message, policy), ...squashedWriters(message, policy)];
  if (policy.settings.attribution === "signature") return signed;
  return [...signed, ...markedWriters(marksOf(commit), policy), ...assistingWriters(message, policy)];
}

/** Tools that squash commits indent their messages, turn them into list items, or wrap their lines. */
function squashedWriters(message: string, policy: Policy): Writer[] {
  const lines = linesOf(message).filter((line) => !hasKeyword(line, policy) || !readSignature(line, 0, policy));
  if (!lines.some((line) => hasKeyword(line, policy)) && !HIDDEN_CHARACTER.test(message)) return [];
  const bare = lines.flatMap(linesAsSeen).map((line) => line.replace(/^([*>-] )+/, ""));
  const unwrapped = `${bare.join(" ")} `;
  const wrapped = [policy.commits, policy.bodies].flatMap(({ template, accepted }) =>
    [...accepted]
      .filter(([line]) => unwrapped.includes(`${line} `))
      .map(([line, signers]) => writerOf(line, template, signers, "trace")),
  );
  // Half of a wrapped signature, or a quoted template, also looks like a signature, but is not an unlisted agent.
  const whole = writersOfText(bare.filter((line) => !line.includes("{")).join("\n"), policy).filter(
    (writer) => writer !== UNLISTED_AGENT || wrapped.length === 0,
  );
  return [...whole, ...wrapped].map((writer) => ({ ...writer, by: "trace" }));
}

function writerOf(line: string, template: string, signers: readonly Signer[], by: Writer["by"]): Writer {
  const { display, role } = parseSignature(template, line);
  return { name: `${display} · ${role}`, seats: signers.filter(isSeat), labs: signers.map(({ lab }) => lab), by };
}

export function isSeat(signer: Signer): signer is Seat {
  return "name" in signer;
}
