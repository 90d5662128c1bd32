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
  const versionOf = (entry: TreeEntry | undefined): string | undefined => entry && `${entry.mode} ${entry.sha}`;
  return [...editsBetween(before, after)].map(([path, edit]) => {
    return { path, from: null, digest: digestOf([versionOf(edit.before), versionOf(edit.after)]) };
  });
}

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
