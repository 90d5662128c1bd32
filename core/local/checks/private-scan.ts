import { readText } from "../../adapters/read-text.js";
import { Failure } from "../../base/failure.js";
import { unique } from "../../base/lists.js";
import { shortSha } from "../../base/strings.js";
import { commitTexts } from "../system/git/commit-texts.js";
import { type Branch, trunkOf } from "./branches.js";
import type { LocalContext } from "./local-context.js";
import { type PrivatePattern, privateHits, readPrivatePatterns } from "./rules/private-patterns.js";
import type { StepFailure } from "./steps.js";

export async function privatePatternsOf({ envOptions, notes }: LocalContext): Promise<PrivatePattern[]> {
  const path = envOptions.privatePatterns ?? `${notes.dir}/private-patterns.txt`;
  const text = await readText(path);
  if (text === null && envOptions.privatePatterns) {
    const repair = "correct the path, or unset GATE_PRIVATE_PATTERNS";
    throw new Failure("patterns", `GATE_PRIVATE_PATTERNS names ${path}, which does not exist`, repair);
  }
  return readPrivatePatterns(path, text ?? "");
}

/** The light check's scan, of the commits since `base` and of uncommitted changes. */
export async function scanWork(
  local: LocalContext,
  patterns: PrivatePattern[],
  base: string,
  tip: string,
): Promise<string[]> {
  if (patterns.length === 0) return [];
  // Skip commits on the remote's default branch: they are already published, and a round must be able to merge them.
  const trunk = await trunkOf(local.worktree);
  const committed = await scanCommits(local, patterns, trunk?.isRemote ? [base, trunk.commit] : [base], tip);
  const pending = (await local.worktree.changedLines(tip)).filter(({ added }) => added);
  return unique([...[...committed.values()].flat(), ...privateHits(pending, patterns)]);
}

/** The push gate's scan, of the commits that the remote's default branch lacks. */
export async function scanStep(
  local: LocalContext,
  patterns: PrivatePattern[],
  trunk: Branch,
  tip: string,
): Promise<StepFailure | null> {
  const found = await scanCommits(local, patterns, [trunk.commit], tip);
  if (found.size === 0) {
    local.say(`private scan: ${patterns.length > 0 ? "clean" : "no patterns are set"}`);
    return null;
  }
  const output = [
    ...[...found].flatMap(([commit, hits]) => [`private text in commit ${shortSha(commit)}:`, ...hits]),
    `repair: remove the text from those commits with git rebase -i ${trunk.ref}. Removing it in a later commit is not enough`,
  ].join("\n");
  local.say(output);
  return { step: "private-scan", files: [], output };
}

/** The hits, by commit. Each commit is scanned, because text that a later commit removes is still pushed. */
async function scanCommits(
  { worktree }: LocalContext,
  patterns: PrivatePattern[],
  known: string[],
  tip: string,
): Promise<Map<string, string[]>> {
  const found = new Map<string, string[]>();
  if (patterns.length === 0) return found;
  for await (const { commit, message, added } of commitTexts(worktree.root, known, tip)) {
    const hits = privateHits([{ file: `commit:${commit}`, line: 1, text: message }, ...added], patterns);
    if (hits.length > 0) found.set(commit, hits);
  }
  return found;
}
