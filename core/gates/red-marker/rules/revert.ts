import { createHash } from "node:crypto";
import { applyPatch, structuredPatch } from "diff";
import type { TreeEntry } from "../../../ports/history.js";

/** Comparing two texts takes time that grows with the square of the lines that differ. */
const MOST_CHANGED_LINES = 2000;

/** One file's entry before and after a change. An entry is undefined where the file does not exist. */
export interface Edit {
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

export function isSameEntry(a: TreeEntry | undefined, b: TreeEntry | undefined): boolean {
  return a?.sha === b?.sha && a?.mode === b?.mode;
}

/** The files that differ between two trees, by path. */
export function editsBetween(before: readonly TreeEntry[], after: readonly TreeEntry[]): Map<string, Edit> {
  const index = (tree: readonly TreeEntry[]): Map<string, TreeEntry> => new Map(tree.map((one) => [one.path, one]));
  const [old, current] = [index(before), index(after)];
  const paths = [...new Set([...old.keys(), ...current.keys()])];
  return new Map(
    paths
      .filter((path) => !isSameEntry(old.get(path), current.get(path)))
      .map((path) => [path, { before: old.get(path), after: current.get(path) }]),
  );
}

/** Every non-empty selection of the items, each in the items' order. */
export function selectionsOf<T>(items: readonly T[]): T[][] {
  const found: T[][] = [];
  for (const item of items) found.push([item], ...found.map((some) => [...some, item]));
  return found;
}

/** Undoes the edit from `before` to `after` in a text that has changed since. Null if the lines around it have too. */
export function undoneIn(text: string, before: string, after: string): string | null {
  const patch = structuredPatch("", "", after, before, "", "", { context: 3, maxEditLength: MOST_CHANGED_LINES });
  const undone = patch ? applyPatch(text, patch, { autoConvertLineEndings: false }) : false;
  return undone === false ? null : undone;
}

/** The hash that git gives a file with this text. */
export function blobHashOf(text: string): string {
  return createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
}
