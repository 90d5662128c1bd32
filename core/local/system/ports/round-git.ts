import type { ChangedFile } from "../../../ports/history.js";

/** What a round asks of git. A `root` is the top of a scratch worktree. */
export interface RoundGit {
  isBranchName(name: string): Promise<boolean>;
  createBranch(branch: string, commit: string): Promise<void>;
  /** Keeps a worktree or a branch that is already there. Gives the real path. */
  addWorktree(path: string, branch: string, from: string): Promise<string>;
  /** Lets a worktree use the main checkout's `node_modules`, unless it has its own. */
  linkModules(worktree: string): Promise<void>;
  /** Fails unless the branch is still at `from`. A checkout that is on it follows. */
  advance(branch: string, from: string, to: string): Promise<void>;
  /** A merge commit on `onto`, or the paths that conflict. No branch moves. */
  merge(root: string, onto: string, commit: string, message: string): Promise<string | { conflicts: string[] }>;
  /** Null when nothing changed. */
  commitAll(root: string, message: string): Promise<string | null>;
  /** Whether a commit has this file or folder. */
  has(commit: string, path: string): Promise<boolean>;
  files(base: string, head: string): Promise<ChangedFile[]>;
  /** The merges along the first parents of `base..head`, oldest first. */
  merges(base: string, head: string): Promise<string[]>;
  /** Asks the remote itself. */
  remoteTip(remote: string, branch: string): Promise<string | null>;
  fetch(remote: string): Promise<void>;
}
