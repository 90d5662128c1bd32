import type { HostedCommit } from "./commit.js";

export interface ChangedFile {
  path: string;
  /** Where it was renamed or copied from. */
  from: string | null;
  /** Identifies the edit, and stays the same after a rebase. */
  digest: string;
}

export interface TreeEntry {
  path: string;
  mode: string;
  sha: string;
}

export interface Comparison {
  mergeBase: string;
  /** Oldest first. If GitHub truncates the list, `compare` throws a `Failure`. */
  commits: HostedCommit[];
  /** Null when there are more than GitHub lists. */
  files: ChangedFile[] | null;
}

export interface Ref {
  /** A branch's name, without `refs/heads/`. */
  branch: string;
  sha: string;
}

export interface History {
  tip(branch: string): Promise<string | null>;
  /** The commit that a hash, tag or branch names. */
  resolve(ref: string): Promise<string | null>;
  /** What `head` has and `base` lacks. Both are hashes. */
  compare(base: string, head: string): Promise<Comparison>;
  /** Whether `commit` is `descendant` or one of its ancestors. */
  contains(descendant: string, commit: string): Promise<boolean>;
  /** A commit and its first parents, newest first, as far as one page of history reaches. */
  mainline(commit: string): Promise<string[]>;
  /** The newest commit of `mainline` that was made before this time, or else its oldest. */
  mainlineAt(commit: string, time: number): Promise<string>;
  /** Every file of a commit, or null when there are more than GitHub lists. */
  tree(commit: string): Promise<TreeEntry[] | null>;
  branchesStartingWith(prefix: string): Promise<Ref[]>;
  branchesAt(commit: string): Promise<string[]>;
}
