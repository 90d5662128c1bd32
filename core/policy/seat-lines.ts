// Lines for a person to paste into the team file or the settings.
import { labOfModel } from "./agents.js";
import { isSameModel, isVersionOf } from "./model-names.js";
import type { Policy, Signatures } from "./policy.js";
import { seatNamed } from "./team.js";
import { parseSignature, type Signer } from "./template.js";

/** The entry for `seats` that would make this signature pass. */
export function seatLineFor(signature: string, { template }: Signatures, { team }: Policy): string {
  const { display, role } = parseSignature(template, signature);
  const [, model = display, version = "unknown"] = /^(.*?\S)[ -](v?\d.*)$/i.exec(display) ?? [];
  const lab = team.seats.find((seat) => isVersionOf(seat, display))?.lab ?? labOfModel(display);
  const stem = (`${display} ${role}`.toLowerCase().match(/[\p{L}\p{N}.]+/gu) ?? ["seat"]).join("-");
  let name = stem;
  for (let count = 2; seatNamed(team, name); count += 1) name = `${stem}-${count}`;
  return entryOf({ name, ...fieldsOf({ display, role, model, version, lab }) });
}

/** The team's signatures for the same model as this one, which differ from it only in role or spelling. */
export function sameModelSignatures(signature: string, { template, accepted }: Signatures): string[] {
  const { display } = parseSignature(template, signature);
  return [...accepted.keys()].filter((line) => isSameModel(parseSignature(template, line).display, display));
}

export function retiredLineFor(signer: Signer): string {
  return entryOf(fieldsOf(signer));
}

function fieldsOf({ display, role, model, version, lab }: Signer): Record<string, string> {
  return { role, model, version, ...(display !== `${model} ${version}` && { display }), ...(lab && { vendor: lab }) };
}

function entryOf(fields: Record<string, string>): string {
  const isPlain = (value: string): boolean => /^(?!(null|true|false)$)[a-z]([\w .-]*\w)?$/i.test(value);
  const pairs = Object.entries(fields).map(
    ([key, value]) => `${key}: ${isPlain(value) ? value : JSON.stringify(value)}`,
  );
  return `- { ${pairs.join(", ")} }`;
}
