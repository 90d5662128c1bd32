import type { Signatures } from "../team/policy.js";
import type { CheckedCommit } from "./check.js";
import { linesOf, paragraphStart } from "./lines.js";
import { trailersOf } from "./trailers.js";

export interface CommitRepair {
  /** How the message ends once repaired. Empty when only lines are removed. */
  ending: string[];
  /** Names forbidden lines by number, never by their text. Leaves older commits' hashes as they are. */
  commands: string[];
}

const SCISSORS = /^# -{24} >8 -{24}$/;

/** `likelySignature` is used for a commit that carries no seat's. Without one, the commands read `$SIGNATURE`. */
export function commitRepair(
  { commit, violations }: CheckedCommit,
  signatures: Signatures,
  likelySignature: string | null,
): CommitRepair {
  const lines = linesOf(commit.message);
  const unsigned = violations.find(({ kind }) => kind !== "forbidden");
  const signature = unsigned?.text && signatures.accepted.has(unsigned.text) ? unsigned.text : likelySignature;
  const faulty = new Set(violations.map(({ line }) => line));
  // Git reads no trailer below a scissors line.
  const isDropped = (line: string, index: number): boolean =>
    faulty.has(index + 1) || (unsigned !== undefined && SCISSORS.test(line));
  const edits = lines.flatMap((line, index) =>
    !isDropped(line, index) ? [] : index === 0 ? ["1s/.*/Reword this subject/"] : [`${index + 1}d`],
  );

  const kept = lines.filter((line, index) => index === 0 || !isDropped(line, index));
  kept.length =
    Math.max(
      kept.findLastIndex((line) => line !== ""),
      0,
    ) + 1;
  const start = paragraphStart(kept, kept.length - 1);
  const joins = start > 0 && trailersOf([...kept, signature ?? signatures.template].join("\n")).length > 1;
  const gap = joins ? "" : "'' ";
  const append = unsigned ? `; printf '%s\\n' ${gap}${signature ? shellQuoted(signature) : `"\${SIGNATURE:?}"`}` : "";
  const read = [
    `git log -1 --no-show-signature --format=%B ${commit.hash}`,
    ...(edits.length > 0 ? [`sed '${edits.join(";")}'`] : []),
    "git stripspace",
  ].join(" | ");
  const amend = "git commit --quiet --amend --allow-empty --cleanup=whitespace --message";

  return {
    ending: unsigned ? [...(joins ? kept.slice(start).slice(-10) : []), signature ?? signatures.template] : [],
    commands: [
      `message=$(${read}${append}) &&`,
      `git switch --quiet --detach ${commit.hash} &&`,
      `${amend} "$message" &&`,
      `git switch --quiet - && git rebase --quiet --rebase-merges --onto '@{-1}' ${commit.hash}`,
    ],
  };
}

export function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
