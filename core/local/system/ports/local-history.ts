import type { Commit } from "../../../ports/commit.js";

/** Revisions as git takes them, made of full hashes only: `a`, `^a`, `a..b`, `a...b`, or `a^!` for one commit. */
export type Revisions = readonly string[];

/** The commits of a repository on this machine, as they are stored. */
export interface LocalHistory {
  /** The full hash of the commit that a name stands for, or null. */
  resolve(name: string): Promise<string | null>;
  /** True also when both are the same commit. */
  isAncestor(ancestor: string, descendant: string): Promise<boolean>;
  count(revisions: Revisions): Promise<number>;
  /** Newest first, in batches that `checkCommits` can take. Fails when a shallow clone hides some. */
  commits(revisions: Revisions): AsyncIterable<Commit[]>;
}
