import { createHash } from "node:crypto";
import { structuredPatch } from "diff";
import type { TreeEntry } from "../../../ports/history.js";

/** Comparing two texts takes time that grows with the square of the lines that differ. */
const MOST_CHANGED_LINES = 2000;

/** How many unchanged lines must lie between a suspect's lines and a later change. */
const LINES_APART = 3;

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

/** The lines of a text from `start` up to `end`, counted from 0, become `lines`. */
type Replacement = { start: number; end: number; lines: string[] };

const splitLines = (text: string): string[] => text.split(/(?<=\n)/);

function replacementsBetween(from: string, to: string): Replacement[] | undefined {
  const lines = splitLines(to);
  const patch = structuredPatch("", "", from, to, "", "", { context: 0, maxEditLength: MOST_CHANGED_LINES });
  return patch?.hunks.map(({ oldStart, oldLines, newStart, newLines }) => ({
    start: oldStart - 1,
    end: oldStart - 1 + oldLines,
    lines: lines.slice(newStart - 1, newStart - 1 + newLines),
  }));
}

/**
 * Undoes the edit from `before` to `after` in a text that has changed since. Null if the lines around it have too. It
 * goes by line numbers: applying a patch would also change other lines that merely look the same.
 */
export function undoneIn(text: string, before: string, after: string): string | null {
  const [undo, later] = [replacementsBetween(after, before), replacementsBetween(after, text)];
  if (!undo || !later) return null;
  const areNear = (a: Replacement, b: Replacement): boolean => Math.max(a.start - b.end, b.start - a.end) < LINES_APART;
  if (undo.some((one) => later.some((other) => areNear(one, other)))) return null;
  const result = splitLines(after);
  for (const { start, end, lines } of [...undo, ...later].sort((a, b) => b.start - a.start))
    result.splice(start, end - start, ...lines);
  return result.join("");
}

/** The hash that git gives a file with this text. */
export function blobHashOf(text: string): string {
  return createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
}
