import type { CheckedCommit } from "../rules/check.js";

/**
 * Commands that take the forbidden lines out of one commit's message, or none if it has no such line.
 * They name the lines by number, never by their text, and leave older commits' hashes as they are.
 */
export function removalCommands({ commit, violations }: CheckedCommit): string[] {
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
