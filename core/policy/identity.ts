// Who wrote a text, going by what the text says. The signature gate, the review gate and commands all ask here.
import { linesAsSeen, linesOf } from "./lines.js";
import { type Markable, marksOf } from "./marks.js";
import { familyOf } from "./model-names.js";
import type { Policy, Signatures } from "./policy.js";
import type { Seat } from "./team.js";
import { parseSignature, type Signer } from "./template.js";
import { assistingWriters, markedWriters, UNLISTED_AGENT, type Writer } from "./writers.js";

export const LONGEST_SIGNATURE = 300;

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

/** Every line that looks like a commit's or a body's signature, anywhere in the text. Lines count from 1. */
export function signatureLines(
  text: string,
  policy: Policy,
): { line: number; text: string; form: Signatures; signers: readonly Signer[] }[] {
  return linesOf(text).flatMap((line, index) => {
    const readings = [policy.commits, policy.bodies].flatMap((form) => {
      const signers = signersOfLine(line, form, policy);
      return signers ? [{ line: index + 1, text: line, form, signers }] : [];
    });
    return readings.find(({ signers }) => signers.length > 0) ?? readings.slice(0, 1);
  });
}

/** A signature counts anywhere in the text, so that misplacing it does not hide an author. */
export function writersOfText(text: string, policy: Policy): Writer[] {
  return signatureLines(text, policy).map(({ form, text: line, signers }) =>
    signers.length > 0 ? writerOf(parseSignature(form.template, line), signers, "signature") : UNLISTED_AGENT,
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
  const lines = linesOf(message).filter((line) => writersOfText(line, policy).length === 0);
  const bare = lines.flatMap(linesAsSeen).map((line) => line.replace(/^([*>-] )+/, ""));
  const unwrapped = `${bare.join(" ")} `;
  const wrapped = [policy.commits, policy.bodies].flatMap(({ template, accepted }) =>
    [...accepted]
      .filter(([line]) => unwrapped.includes(`${line} `))
      .map(([line, signers]) => writerOf(parseSignature(template, line), signers, "trace")),
  );
  // Half of a wrapped signature, or a quoted template, also looks like a signature, but is not an unlisted agent.
  const whole = writersOfText(bare.filter((line) => !line.includes("{")).join("\n"), policy).filter(
    (writer) => writer !== UNLISTED_AGENT || wrapped.length === 0,
  );
  return [...whole, ...wrapped].map((writer) => ({ ...writer, by: "trace" }));
}

function writerOf(
  { display, role }: Pick<Signer, "display" | "role">,
  signers: readonly Signer[],
  by: Writer["by"],
): Writer {
  return { name: `${display} · ${role}`, seats: signers.filter(isSeat), labs: signers.map(({ lab }) => lab), by };
}

export function isSeat(signer: Signer): signer is Seat {
  return "name" in signer;
}
