import type { PullSummary } from "./pulls.js";

export interface Remark {
  id: number;
  thread: number;
  onPull: boolean;
  createdAt: string;
  /** Whether it may hold a command. */
  commands: boolean;
  acknowledged: boolean;
}

/** What happened anywhere in a repository. Asking again costs no quota while nothing has. */
export interface Feeds {
  /** Conversation comments, newest first, in whole pages until one holds a comment that `isOld`. */
  remarks(isOld: (remark: Remark) => boolean): Promise<Remark[]>;
  /** The closed and merged pull requests that changed last. */
  lastEnded(): Promise<PullSummary[]>;
  /** The hash of each of these files at a commit, or null where there is none. */
  hashes(commit: string, paths: readonly string[]): Promise<Map<string, string | null>>;
}
