import { type Block, code, heading, paragraph, t } from "../../../base/text.js";
import { LONGEST_SIGNATURE, signatureLines } from "../../../policy/identity.js";
import type { Policy } from "../../../policy/policy.js";
import { redactor } from "../../../policy/redact.js";
import { sameModelSignatures, seatLineFor } from "../../../policy/seat-lines.js";
import type { Violation } from "../rules/signature-violations.js";

const SHOWN = 10;

/** The two fixes for a signature that matches no seat: add the seat, or use the team's signature for the same model. */
export function repairsOfUnknown(signature: string, policy: Policy): { seats: string[]; signatures: string[] } {
  const lines = signature.length > LONGEST_SIGNATURE ? [] : signatureLines(signature, policy);
  return {
    seats: lines.map(({ text, form }) => seatLineFor(text, form, policy)),
    signatures: lines.flatMap(({ text, form }) => sameModelSignatures(text, form)),
  };
}

export function unknownSignerBlocks(violations: readonly Violation[], policy: Policy): Block[] {
  const unknown = violations.flatMap(({ kind, text }) => (kind === "signature-unknown" && text ? [text] : []));
  const redact = redactor(policy.patterns);
  const isPublishable = (line: string): boolean => redact(line) === line;
  const repairs = [...new Set(unknown)]
    .slice(0, SHOWN)
    .filter(isPublishable)
    .map((signature) => repairsOfUnknown(signature, policy));
  const seats = [...new Set(repairs.flatMap((repair) => repair.seats))].filter(isPublishable);
  const signatures = [...new Set(repairs.flatMap((repair) => repair.signatures))].slice(0, SHOWN);
  if (seats.length === 0) return [];
  return [
    heading(t`A signature that names no seat`),
    paragraph(
      t`If it is true, keep it: never sign as another model. Ask an owner to add this under ${"seats"} in the team file on the default branch:`,
    ),
    code("text", seats),
    ...(signatures.length > 0
      ? [paragraph(t`If only the role or the spelling is wrong, the same model signs as:`), code("text", signatures)]
      : []),
  ];
}
