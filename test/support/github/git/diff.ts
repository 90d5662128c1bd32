import { structuredPatch } from "diff";
import { DIRECTORY, type Entry, type ObjectStore } from "./object-store.js";

export type Change = { path: string; before?: Entry; after?: Entry; from?: string };

export const isBinary = (content: Buffer) => content.subarray(0, 8000).includes(0);

export function* changedPaths(git: ObjectStore, from?: string, to?: string, prefix = ""): Generator<Change> {
  const [left, right] = [git.tree(from ?? git.emptyTree), git.tree(to ?? git.emptyTree)];
  const file = (entry?: Entry) => (entry?.mode === DIRECTORY ? undefined : entry);
  const folder = (entry?: Entry) => (entry?.mode === DIRECTORY ? entry.sha : undefined);
  for (const name of [...new Set([...left.keys(), ...right.keys()])].sort()) {
    const [a, b] = [left.get(name), right.get(name)];
    if (a?.sha === b?.sha && a?.mode === b?.mode) continue;
    if (file(a) || file(b)) yield { path: prefix + name, before: file(a), after: file(b) };
    if (folder(a) || folder(b)) yield* changedPaths(git, folder(a), folder(b), `${prefix}${name}/`);
  }
}

/** As changedPaths, but a file that moved without an edit is one rename. */
export function changedFiles(git: ObjectStore, from: string | undefined, to: string) {
  const changes = [...changedPaths(git, from, to)];
  const removed = new Map(changes.filter((change) => !change.after).map((change) => [change.before?.sha, change]));
  const moved = new Set<Change>();
  for (const change of changes) {
    const source = !change.before && removed.get(change.after?.sha);
    if (!source || moved.has(source)) continue;
    moved.add(source);
    Object.assign(change, { before: source.before, from: source.path });
  }
  return changes.filter((change) => !moved.has(change));
}

/** The hunks of a change as GitHub gives them: no file header, no final newline, none for a binary file. */
export function patchOf(git: ObjectStore, { before, after }: Change) {
  const content = (entry?: Entry) => git.blobs.get(entry?.sha ?? "") ?? Buffer.alloc(0);
  const [a, b] = [content(before), content(after)];
  const hunks = isBinary(a) || isBinary(b) ? [] : structuredPatch("", "", `${a}`, `${b}`, "", "", { context: 3 }).hunks;
  const span = (start: number, count: number) => (count === 1 ? start : `${count === 0 ? start - 1 : start},${count}`);
  const lines = hunks.flatMap((h) => [
    `@@ -${span(h.oldStart, h.oldLines)} +${span(h.newStart, h.newLines)} @@`,
    ...h.lines,
  ]);
  const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
  return { additions: count("+"), deletions: count("-"), patch: lines.join("\n") || undefined };
}
