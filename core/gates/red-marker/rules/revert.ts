import { createHash } from "node:crypto";
import { structuredPatch } from "diff";

/** Comparing two texts takes time that grows with the square of the lines that differ. */
const MOST_CHANGED_LINES = 2000;

/** How many unchanged lines must lie between a suspect's lines and a later change. */
const LINES_APART = 3;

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
