import { signatureLines } from "../../../policy/identity.js";
import { linesOf } from "../../../policy/lines.js";
import { coauthorMarks } from "../../../policy/marks.js";
import { namesModel } from "../../../policy/model-names.js";
import type { Policy, Signatures } from "../../../policy/policy.js";
import type { Signer } from "../../../policy/template.js";
import type { SignaturesCheck } from "./outcome.js";

/** The signer to suggest: the only one in the other texts, or the team's only seat. Any other guess could be false. */
export function likelySigner({ commits, pull }: SignaturesCheck, policy: Policy): Signer | undefined {
  const signersIn = (text: string, { accepted }: Signatures): Signer[] =>
    linesOf(text).flatMap((line) => accepted.get(line)?.slice(0, 1) ?? []);
  const inBody = new Set(signersIn(pull?.body ?? "", policy.bodies));
  const all = new Set([...inBody, ...commits.flatMap(({ commit }) => signersIn(commit.message, policy.commits))]);
  const candidates = all.size > 0 ? [...all] : policy.team.seats;
  const [only] = candidates;
  if (!only || candidates.length > 1) return undefined;
  const namesAnother = (text: string): boolean =>
    signatureLines(text, policy).some(({ signers }) => signers.length === 0) ||
    coauthorMarks(text).some(({ name, maker }) =>
      /\d/.test(name) ? !namesModel(only, name) : maker && maker !== only.lab,
    );
  return [pull?.body ?? "", ...commits.map(({ commit }) => commit.message)].some(namesAnother) ? undefined : only;
}
