import type { PullSummary } from "./pulls.js";

export interface RepoComment {
  id: number;
  thread: number;
  onPull: boolean;
  createdAt: string;
  /** Whether it may hold a command. */
  mayHoldCommand: boolean;
  acknowledged: boolean;
}

/** What happened anywhere in a repository. Asking again costs no quota while nothing has. */
export interface Activity {
  /** Conversation comments, newest first, in whole pages until one holds a comment that `isOld`. */
  comments(isOld: (comment: RepoComment) => boolean): Promise<RepoComment[]>;
  /** The closed and merged pull requests that changed last. */
  recentlyClosed(): Promise<PullSummary[]>;
  /** The hash of each of these files at a commit, or null where there is none. */
  hashes(commit: string, paths: readonly string[]): Promise<Map<string, string | null>>;
}
