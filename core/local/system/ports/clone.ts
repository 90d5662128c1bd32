import type { ChangedLine, Worktree } from "./worktree.js";

export interface CommitText {
  commit: string;
  message: string;
  /** Lines that this commit adds, and that none of its parents has. A new file's name is its line 0. */
  added: ChangedLine[];
}

/** What the paces ask of a repository, beyond reading one working tree. */
export interface Clone {
  subjectOf(commit: string): Promise<string>;
  /** Each commit of `tip` that none of `known` has, oldest first. */
  textsOf(known: readonly string[], tip: string): AsyncIterable<CommitText>;
  /** A new detached worktree. `name` must be held under a lock: what a killed holder left is removed first. */
  checkOut(name: string, commit: string, borrowModules: boolean): Promise<Worktree>;
  discard(name: string): Promise<void>;
  /** The remote that a plain `git push` would use for this branch. */
  remoteOf(branch: string): Promise<string>;
  /** Gives git's exit code. `checked` tells a pre-push hook that this commit has just passed. */
  push(args: readonly string[], checked: string): Promise<number>;
  setUpstream(branch: string, remote: string, ref: string): Promise<void>;
}
