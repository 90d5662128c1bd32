export interface MergedPull {
  number: number;
  head: string;
  /** The branch it was merged into. */
  trunk: string;
  mergedAt: string;
  /** The merge commit, the squash, or the last commit of a rebase. */
  mergeCommit: string | null;
}

/** What Teamgate reads about pushes, and what their audit writes. */
export interface Pushes {
  /** Whether any ruleset or classic protection covers the branch. One call. */
  isProtected(branch: string): Promise<boolean>;
  /** When the branch last moved, and to which commit. Null if GitHub does not say. */
  latest(branch: string): Promise<{ commit: string; at: string } | null>;
  /** The pull requests that brought a commit in. */
  mergedPullsOf(commit: string): Promise<MergedPull[]>;
  comments(commit: string): Promise<{ login: string; body: string }[]>;
  comment(commit: string, body: string): Promise<void>;
}
