import type { Aliases } from "../../selection/import-graph.js";

export interface ChangedLine {
  file: string;
  /** In the new version; for a removed line, where it was. */
  line: number;
  text: string;
  added: boolean;
}

export interface Listing {
  /** Every file that exists and is not ignored. */
  files: Set<string>;
  /** The base against the working tree, with untracked and deleted files. */
  changed: string[];
}

/** One working tree of a repository. Paths are from its top. */
export interface Worktree {
  root: string;
  /** Null on a detached head. */
  branch(): Promise<string | null>;
  /** The commit that a ref names, or null. */
  resolve(ref: string): Promise<string | null>;
  mergeBase(one: string, other: string): Promise<string | null>;
  /** By full name, with the full name that a symbolic one points at. */
  branches(): Promise<{ ref: string; commit: string; target: string }[]>;
  list(base: string): Promise<Listing>;
  changedLines(base: string): Promise<ChangedLine[]>;
  /** Null for what is missing, not a file, or too large to be written by hand. */
  read(path: string): string | null;
  readAt(commit: string, path: string): Promise<string | null>;
  /** `unparsed` grows as configurations are first needed. */
  aliases(files: Iterable<string>): Promise<{ aliases: Aliases; unparsed: string[] }>;
}
