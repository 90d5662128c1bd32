import { unique } from "../../base/lists.js";
import { counted, shortSha } from "../../base/strings.js";
import { type Block, code, heading, joined, own, paragraph, section, t } from "../../base/text.js";
import { nameOf } from "../../policy/actor.js";
import { coauthorMarks } from "../../policy/marks.js";
import type { Policy, Signatures } from "../../policy/policy.js";
import { renderSignature, type Signer } from "../../policy/template.js";
import type { Verdict } from "../../verdict/verdict.js";
import { refusalText } from "./report/headline.js";
import { isOrdinaryBot, notByAgentBlocks } from "./report/not-by-agents.js";
import { commitBlocks, signByComment, VIOLATIONS_SHOWN, violationText } from "./report/refused-commits.js";
import { unknownSignerBlocks } from "./report/unknown-signers.js";
import { whoWroteWhat } from "./report/who-wrote.js";
import type { CheckedCommit } from "./rules/check.js";
import { likelySigner } from "./rules/likely-signer.js";
import { isRefused, type SignaturesCheck } from "./rules/outcome.js";
import { isFixedBySigning, lacksSignature } from "./rules/signature-violations.js";

export function signaturesVerdict(check: SignaturesCheck, policy: Policy): Verdict {
  const { commits, pull } = check;
  if (!isRefused(check)) return { gate: "signatures", state: "passed", waysOut: [], ...passedWording(check, policy) };

  const refused = commits.filter(({ violations }) => violations.length > 0).reverse();
  const signer = likelySigner(check, policy);
  const byComment = pull && signByComment(pull.head, refused, pull.bodyViolations);
  return {
    gate: "signatures",
    state: "refused",
    headline: refusalText(check, policy),
    waysOut: [{ who: t`This check runs again after each repair.`, commands: [] }, ...(byComment ? [byComment] : [])],
    details: [
      ...(pull ? pullBlocks(pull, signer, policy) : []),
      ...commitBlocks(refused, { signer, base: pull?.mergeBase }, policy),
      ...unknownSignerBlocks([...(pull?.bodyViolations ?? []), ...refused.flatMap((one) => one.violations)], policy),
      ...notByAgentBlocks(refused, pull && lacksSignature(pull.bodyViolations) ? pull.opener : null, policy),
      ...(policy.settings.attribution === "signature" ? warnings(commits) : []),
    ],
  };
}

function passedWording(check: SignaturesCheck, policy: Policy): Pick<Verdict, "headline" | "details"> {
  const { commits, pull, patternsOnly, signedBy = [] } = check;
  const scope = `${counted(commits.length, "commit")}${pull ? ", the body and the title" : ""}`;
  const passed = own(patternsOnly ? `Nothing forbidden in ${scope}; ${patternsOnly}` : `Passed: ${scope}`);
  const signers = joined(unique(signedBy.map(nameOf)));
  const headline = signedBy.length > 0 ? t`${passed}; signed in a comment by ${signers}` : passed;
  if (policy.settings.attribution === "signature") return { headline, details: warnings(commits) };
  const written = commits.map(({ commit }) => commit);
  const { summary, details } = whoWroteWhat(written, pull, policy);
  return { headline: t`${headline}${summary}`, details };
}

function pullBlocks(pull: NonNullable<SignaturesCheck["pull"]>, signer: Signer | undefined, policy: Policy): Block[] {
  const { bodyViolations, titleViolations } = pull;
  const unsigned = isOrdinaryBot(pull.opener, policy) ? undefined : bodyViolations.find(isFixedBySigning);
  const misplaced = unsigned?.text && policy.bodies.accepted.has(unsigned.text) ? [unsigned.text] : null;
  const choices = misplaced ?? signaturesOf(signer ? [signer] : policy.team.seats, policy.bodies);
  const blocks = [
    ...section("The title", titleViolations.map(violationText)),
    ...section("The body", bodyViolations.slice(0, VIOLATIONS_SHOWN).map(violationText)),
  ];
  if ([...bodyViolations, ...titleViolations].some(({ kind }) => kind === "forbidden"))
    blocks.push(paragraph(t`Edit the forbidden text out.`));
  if (!unsigned) return blocks;
  const advice = t`If you are an agent, end the body with the line that names your model and role:`;
  return [...blocks, paragraph(advice), code("text", choices)];
}

function signaturesOf(signers: readonly Signer[], { template }: Signatures): string[] {
  const lines = unique(signers.map((signer) => renderSignature(template, signer))).slice(0, 40);
  return lines.length > 0 ? lines : ["(the team file lists no seats yet)"];
}

function warnings(commits: readonly CheckedCommit[]): Block[] {
  const withAgentCoauthor = commits.filter(
    ({ exempt, commit }) => exempt === "human" && coauthorMarks(commit.message).length > 0,
  );
  if (withAgentCoauthor.length === 0) return [];
  const hashes = joined(withAgentCoauthor.slice(0, 20).map(({ commit }) => shortSha(commit.hash)));
  return [
    heading(t`Warning`),
    paragraph(
      t`A listed human's address is on commits that name an agent as co-author (${hashes}), so no signature was asked for. If agents commit under that address, take it out of ${"humans"}.`,
    ),
  ];
}
