import { diffArrays } from "diff";
import { changedPaths, isBinary } from "./diff.js";
import { diverge } from "./history.js";
import type { Changes, Entry, ObjectStore } from "./object-store.js";

type Edit = { start: number; end: number; lines: string[] };

/** The tree that merging two commits gives, or undefined on a conflict. Naming a base makes it a cherry-pick. */
export function mergeTrees(
  git: ObjectStore,
  ours: string,
  theirs: string,
  base = diverge(git, ours, theirs).mergeBase,
) {
  const tree = git.commit(ours).tree;
  const changes: Changes = new Map();
  for (const { path, before, after } of changedPaths(git, base && git.commit(base).tree, git.commit(theirs).tree)) {
    const merged = mergeFile(git, before, git.entry(tree, path), after);
    if (merged === "conflict") return undefined;
    changes.set(path, merged ?? null);
  }
  return git.apply(tree, changes);
}

function mergeFile(git: ObjectStore, base?: Entry, ours?: Entry, theirs?: Entry) {
  if (ours?.sha === base?.sha || ours?.sha === theirs?.sha) return theirs;
  const [o, a, b] = [base, ours, theirs].map((entry) => git.blobs.get(entry?.sha ?? ""));
  if (!o || !a || !b || !theirs || [o, a, b].some(isBinary)) return "conflict";
  const text = mergeText(`${o}`, `${a}`, `${b}`);
  return text === undefined ? "conflict" : { mode: theirs.mode, sha: git.putBlob(text) };
}

function mergeText(base: string, ours: string, theirs: string) {
  const split = (text: string) => text.split(/(?<=\n)/);
  const lines = split(base);
  const edits = [ours, theirs].flatMap((side) => editsOf(lines, split(side))).sort((a, b) => a.start - b.start);
  let [text, last]: [string, Edit?] = [""];
  for (const edit of edits) {
    if (JSON.stringify(edit) === JSON.stringify(last)) continue;
    // As in git, edits that only touch also conflict.
    if (last && edit.start <= last.end) return undefined;
    text += lines.slice(last?.end, edit.start).join("") + edit.lines.join("");
    last = edit;
  }
  return text + lines.slice(last?.end).join("");
}

function editsOf(base: string[], side: string[]) {
  const edits: Edit[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, side)) {
    if ((added || removed) && edits.at(-1)?.end !== at) edits.push({ start: at, end: at, lines: [] });
    if (!added) at += value.length;
    const edit = edits.at(-1);
    if (edit && added) edit.lines = value;
    if (edit && removed) edit.end = at;
  }
  return edits;
}
