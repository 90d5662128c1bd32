import { digestOf } from "../../base/digest.js";
import type { ChangedFile, TreeEntry } from "../../ports/history.js";

interface ComparedFile {
  filename: string;
  previous_filename?: string;
  status: string;
  sha: string | null;
  patch?: string;
}

/** Like `git patch-id`, this drops line numbers and keeps context. Unlike it, white space counts. */
export function changedFile({ filename, previous_filename, status, sha, patch }: ComparedFile): ChangedFile {
  // Binary and very large files have no patch, and bytes that are not UTF-8 all read as U+FFFD.
  const edit = patch && !patch.includes("\uFFFD") ? patch.replace(/(^|\n)@@ [^\n]*/g, "$1@@") : { sha };
  return { path: filename, from: previous_filename ?? null, digest: digestOf([status, edit]) };
}

/**
 * Compares two trees, for a diff too large for GitHub to list. A rebase alters the result if the base changed the
 * same files.
 */
export function filesBetween(before: readonly TreeEntry[], after: readonly TreeEntry[]): ChangedFile[] {
  const index = (tree: readonly TreeEntry[]): Map<string, string> =>
    new Map(tree.map(({ path, mode, sha }) => [path, `${mode} ${sha}`]));
  const [old, current] = [index(before), index(after)];
  return [...new Set([...old.keys(), ...current.keys()])]
    .filter((path) => old.get(path) !== current.get(path))
    .map((path) => ({ path, from: null, digest: digestOf([old.get(path), current.get(path)]) }));
}

export function pathsOf({ path, from }: ChangedFile): string[] {
  return from === null ? [path] : [path, from];
}

export function fingerprintOf(files: readonly ChangedFile[]): string {
  return digestOf(files.map(({ path, from, digest }) => JSON.stringify([path, from, digest])).sort());
}

/** GitHub's patches leave out file modes, so two changes with equal fingerprints may still differ in them. */
export function haveSameModes(
  files: readonly ChangedFile[],
  a: readonly TreeEntry[],
  b: readonly TreeEntry[],
): boolean {
  const modes = (tree: readonly TreeEntry[]): Map<string, string> =>
    new Map(tree.map(({ path, mode }) => [path, mode]));
  const [first, second] = [modes(a), modes(b)];
  return files.every(({ path }) => first.get(path) === second.get(path));
}
