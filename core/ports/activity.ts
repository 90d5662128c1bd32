import type { PullSummary } from "./pulls.js";

export interface RepoComment {
  id: number;
  thread: number;
  onPull: boolean;
  createdAt: string;
  mayHoldCommand: boolean;
  acknowledged: boolean;
}

/** Recent activity across a repository. Repeating a call costs no quota while nothing has changed. */
export interface Activity {
  /** Conversation comments, newest first. Stops after the first page with a comment that `isOld`. */
  comments(isOld: (comment: RepoComment) => boolean): Promise<RepoComment[]>;
  /** The most recently updated closed and merged pull requests. */
  recentlyClosed(): Promise<PullSummary[]>;
  /** The hash of each of these files at a commit, or null where there is none. */
  hashes(commit: string, paths: readonly string[]): Promise<Map<string, string | null>>;
}
