import { groupBy } from "../../../base/lists.js";
import { git } from "./git.js";
import { type ChangedLine, changedLinesOf, newPathsOf, PLAIN_PATCH } from "./patch.js";

export const AS_STORED = ["--no-show-signature", "--no-notes", "--encoding=UTF-8"];
/** NUL is a safe separator: no line of a patch can start with one, and no message can hold one. */
const LOG = [
  "log",
  "--no-walk=unsorted",
  "--root",
  "-c",
  "--raw",
  "--format=%n%x00%H%n%B%x00",
  ...AS_STORED,
  ...PLAIN_PATCH,
];
const COMMITS_PER_CALL = 50;

interface CommitText {
  commit: string;
  message: string;
  /** Lines that this commit adds, and that none of its parents has. A new file's name is its line 0. */
  added: ChangedLine[];
}

/** The message and added lines of each commit that is reachable from `tip` but not from `known`, oldest first. */
export async function* commitTexts(cwd: string, known: readonly string[], tip: string): AsyncIterable<CommitText> {
  const commits = (await read(cwd, "rev-list", "--reverse", tip, "--not", ...known)).split("\n").filter(Boolean);
  for (let at = 0; at < commits.length; at += COMMITS_PER_CALL) {
    const log = await read(cwd, ...LOG, ...commits.slice(at, at + COMMITS_PER_CALL));
    for (const entry of log.split(/\n\0(?=[0-9a-f]{40,}\n)/).slice(1)) {
      const [hashEnd, messageEnd] = [entry.indexOf("\n"), entry.indexOf("\0")];
      const [commit, patch] = [entry.slice(0, hashEnd), entry.slice(messageEnd + 1)];
      const names = newPathsOf(patch).map((file) => ({ file, line: 0, text: file, added: true }));
      // Git ignores --text in a merge's combined patch, and leaves out the lines of a binary or `-diff` file.
      const lines = patch.includes("\nBinary files differ") ? await addedByMerge(cwd, commit) : addedIn(patch);
      yield { commit, message: entry.slice(hashEnd + 1, messageEnd), added: [...names, ...lines] };
    }
  }
}

/** Compares a merge with each parent in turn, and gives the lines that are new to all of them. */
async function addedByMerge(cwd: string, commit: string): Promise<ChangedLine[]> {
  const parents = (await read(cwd, "rev-list", "--no-walk", `${commit}^@`)).split("\n");
  const patches = await Promise.all(parents.map((parent) => read(cwd, "diff", ...PLAIN_PATCH, parent, commit)));
  const byPlace = groupBy(patches.flatMap(addedIn), ({ file, line }) => `${file}:${line}`);
  return [...byPlace.values()].flatMap((same) => (same.length === parents.length ? same.slice(0, 1) : []));
}

function addedIn(patch: string): ChangedLine[] {
  return changedLinesOf(patch).filter(({ added }) => added);
}

/** Ignores `git replace` refs, because a push sends the original commits. */
function read(cwd: string, ...args: string[]): Promise<string> {
  return git(cwd, ["--no-replace-objects", ...args, "--"]);
}
