import { counted } from "../../../base/strings.js";
import { own, type Text } from "../../../base/text.js";
import type { Policy } from "../../../policy/policy.js";
import type { SignaturesCheck } from "../rules/outcome.js";
import type { Violation, ViolationKind } from "../rules/signature-violations.js";
import { agentMaySign, isOrdinaryBot, lacksSignature } from "./not-by-agents.js";

/** One sentence for each kind of fault, the most urgent first. Only that one is followed by what to do. */
export function refusalText({ commits, pull }: SignaturesCheck, policy: Policy): Text {
  const placesWith = (...kinds: ViolationKind[]): string => {
    const has = (violations: Violation[] = []): boolean => violations.some(({ kind }) => kinds.includes(kind));
    const count = commits.filter(({ violations }) => has(violations)).length;
    const some = `${count < commits.length ? `${count} of ` : ""}${counted(commits.length, "commit")}`;
    const places = [
      count > 0 && some,
      has(pull?.bodyViolations) && "the body",
      has(pull?.titleViolations) && "the title",
    ];
    return places.filter(Boolean).join(" and ");
  };
  const [forbidden, unknown, missing] = [
    placesWith("forbidden"),
    placesWith("signature-unknown"),
    placesWith("signature-missing"),
  ];
  const misplaced = placesWith("signature-misplaced", "signature-in-prose");
  const isOne =
    [...commits.map(({ violations }) => violations), pull?.bodyViolations ?? []].filter(lacksSignature).length === 1;
  const them = isOne ? "it" : "them";
  const byAgent = pull && lacksSignature(pull.bodyViolations) && !isOrdinaryBot(pull.opener, policy);
  const signing = byAgent ? "End the body with your signature" : "An owner can exempt the bot";
  const faults = [
    [forbidden && `Forbidden text is in ${forbidden}`, "Remove it"],
    [unknown && `A signature in ${unknown} names no seat`, "If it is true, ask an owner to add the seat"],
    [
      missing && `${missing.replace(/^t/, "T")} ${isOne ? "does" : "do"} not say which agent wrote ${them}`,
      agentMaySign(commits, policy) ? "An agent signs commits with teamgate sign" : signing,
    ],
    [misplaced && `The signature is in the wrong place in ${misplaced}`, "Move it to the end"],
  ].filter(([fault]) => fault);
  return own(faults.flatMap(([fault, repair], index) => (index === 0 ? [fault, repair] : [fault])).join(". "));
}
