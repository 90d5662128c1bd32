import { clipped, shellWord, shortSha } from "../../../base/strings.js";
import { type Block, code, heading, joined, list, own, paragraph, section, type Text, t } from "../../../base/text.js";
import { isSeat } from "../../../policy/identity.js";
import { subjectOf } from "../../../policy/lines.js";
import type { Policy } from "../../../policy/policy.js";
import type { Signer } from "../../../policy/template.js";
import type { WayOut } from "../../../verdict/verdict.js";
import { AGENT_SIGNS } from "../../../verdict/ways-out.js";
import type { CheckedCommit } from "../rules/check.js";
import { isFixedBySigning, type Violation } from "../rules/signature-violations.js";
import { agentMaySign } from "./not-by-agents.js";

const COMMITS_SHOWN = 30;
export const VIOLATIONS_SHOWN = 20;

/** Offers `/teamgate sign`, unless commits have forbidden text: removing that changes the hashes it would cover. */
export function signByComment(
  head: string,
  refused: readonly CheckedCommit[],
  body: readonly Violation[],
): WayOut | null {
  const inCommits = refused.flatMap(({ violations }) => violations);
  if (inCommits.some(({ kind }) => kind === "forbidden") || ![...inCommits, ...body].some(isFixedBySigning))
    return null;
  return {
    who: t`To avoid ${own(refused.length > 0 ? "a force-push" : "editing the body")}, anyone with write access comments this, and becomes an author. ${AGENT_SIGNS}`,
    commands: [`/teamgate sign ${head}`],
  };
}

/** `refused` is newest first. `base` is where the branch's own commits start, if that is known. */
export function commitBlocks(
  refused: readonly CheckedCommit[],
  { signer, base }: { signer: Signer | undefined; base: string | undefined },
  policy: Policy,
): Block[] {
  const shown = refused.slice(0, COMMITS_SHOWN);
  const isListed = ({ violations }: CheckedCommit): boolean => violations.every(isPlainlyUnsigned);
  const rest = refused.slice(COMMITS_SHOWN).map(({ commit }) => shortSha(commit.hash));
  const removal = t`To remove the forbidden text, run the commands below on the branch, in the order given, then ${"git push --force-with-lease"}.`;

  const blocks = section("Unsigned commits", shown.filter(isListed).map(commitName));
  if (shown.some((checked) => removalCommands(checked).length > 0)) blocks.push(paragraph(removal));
  for (const checked of shown.filter((one) => !isListed(one))) {
    const commands = removalCommands(checked);
    blocks.push(heading(commitName(checked)), list(checked.violations.slice(0, VIOLATIONS_SHOWN).map(violationText)));
    if (commands.length > 0) blocks.push(code("sh", commands));
  }
  if (rest.length > 0)
    blocks.push(paragraph(t`${rest.length} more are refused, among them ${joined(rest.slice(0, 200))}.`));
  return agentMaySign(refused, policy) ? [...blocks, ...signingBlocks(signer, base)] : blocks;
}

function signingBlocks(signer: Signer | undefined, base: string | undefined): Block[] {
  const seat = signer && isSeat(signer) ? signer : null;
  const words = ["teamgate sign", seat && `--as ${shellWord(seat.name)}`, base && `--base ${base}`];
  const condition = seat
    ? t`Run it only if you are ${seat.name} (${seat.display}).`
    : t`Add ${"--as"} and your seat's name.`;
  return [
    heading(t`If an agent wrote them`),
    paragraph(t`On the branch, this signs every unsigned commit and says what to push. ${condition}`),
    code("sh", [words.filter(Boolean).join(" ")]),
  ];
}

function commitName({ commit, violations }: CheckedCommit): Text {
  const forbidden = violations.some(({ kind, line }) => kind === "forbidden" && line === 1);
  const subject = clipped(subjectOf(commit.message), 80);
  return forbidden || subject === "" ? t`${shortSha(commit.hash)}` : t`${shortSha(commit.hash)} ${subject}`;
}

/** The rule's message quotes the template, which is of no use to an author. Only its hint is shown. */
const HINT = /; line \d+ looks like one[^"]*$/;

function isPlainlyUnsigned({ kind, message }: Violation): boolean {
  return kind === "signature-missing" && !HINT.test(message);
}

export function violationText({ kind, line, message }: Violation): Text {
  if (kind === "signature-missing") return own(`It has no signature${HINT.exec(message)?.[0] ?? ""}`);
  return t`${own(line ? `Line ${line}, ${kind}` : kind)}: ${message}`;
}

/**
 * Commands that take the forbidden lines out of one commit's message, or none if it has no such line.
 * They name the lines by number, never by their text, and leave older commits' hashes as they are.
 */
function removalCommands({ commit, violations }: CheckedCommit): string[] {
  const lines = new Set(violations.flatMap(({ kind, line }) => (kind === "forbidden" && line ? [line] : [])));
  if (lines.size === 0) return [];
  const edits = [...lines].map((line) => (line === 1 ? "1s/.*/Reword this subject/" : `${line}d`));
  return [
    `message=$(git log -1 --no-show-signature --format=%B ${commit.hash} | sed '${edits.join(";")}') &&`,
    `git switch --quiet --detach ${commit.hash} &&`,
    `git commit --quiet --amend --allow-empty --cleanup=whitespace --message "$message" &&`,
    `git switch --quiet - && git rebase --quiet --rebase-merges --onto '@{-1}' ${commit.hash}`,
  ];
}
