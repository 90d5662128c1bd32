import { counted } from "../../../base/strings.js";
import { own, type Text } from "../../../base/text.js";
import type { Policy } from "../../../policy/policy.js";
import type { SignaturesCheck } from "../rules/outcome.js";
import { lacksSignature, type Violation, type ViolationKind } from "../rules/signature-violations.js";
import { agentMaySign, isOrdinaryBot } from "./not-by-agents.js";

/** One sentence for each kind of fault, the most urgent first. Only that one is followed by what to do. */
export function refusalText(check: SignaturesCheck, policy: Policy): Text {
  const sentences: string[] = [];
  const add = (fault: string, repair: string): void => {
    sentences.push(sentences.length === 0 ? `${fault}. ${repair}` : fault);
  };
  const forbidden = placesWith(check, "forbidden");
  if (forbidden) add(`Forbidden text is in ${forbidden}`, "Remove it");
  const unknown = placesWith(check, "signature-unknown");
  if (unknown) add(`A signature in ${unknown} names no seat`, "If it is true, ask an owner to add the seat");
  const missing = placesWith(check, "signature-missing");
  if (missing) add(`${missing.replace(/^the/, "The")} ${saysNoAgent(check)}`, howToSign(check, policy));
  const misplaced = placesWith(check, "signature-misplaced", "signature-in-prose");
  if (misplaced) add(`The signature is in the wrong place in ${misplaced}`, "Move it to the end");
  return own(sentences.join(". "));
}

/** Such as "2 of 3 commits and the body". Empty if no text has such a violation. */
function placesWith({ commits, pull }: SignaturesCheck, ...kinds: ViolationKind[]): string {
  const has = (violations: Violation[] = []): boolean => violations.some(({ kind }) => kinds.includes(kind));
  const count = commits.filter(({ violations }) => has(violations)).length;
  const some = `${count < commits.length ? `${count} of ` : ""}${counted(commits.length, "commit")}`;
  const places = [
    count > 0 && some,
    has(pull?.bodyViolations) && "the body",
    has(pull?.titleViolations) && "the title",
  ];
  return places.filter(Boolean).join(" and ");
}

function saysNoAgent({ commits, pull }: SignaturesCheck): string {
  const unsigned = [...commits.map(({ violations }) => violations), pull?.bodyViolations ?? []].filter(lacksSignature);
  return unsigned.length === 1 ? "does not say which agent wrote it" : "do not say which agent wrote them";
}

function howToSign({ commits, pull }: SignaturesCheck, policy: Policy): string {
  if (agentMaySign(commits, policy)) return "An agent signs commits with teamgate sign";
  const isAgentsBody = pull && lacksSignature(pull.bodyViolations) && !isOrdinaryBot(pull.opener, policy);
  return isAgentsBody ? "End the body with your signature" : "An owner can exempt the bot";
}
