/** A change that GitHub has reported. It is never judged. It only shows that a read which lacks it is out of date. */
export type KnownChange = {
  /** When it was made, in milliseconds on GitHub's clock. */
  at: number;
} /** `state` is from `pullStateOf`. `before` is the head that a push replaced. */ & (
  | { kind: "pull"; number: number; state?: string; before?: string }
  /** It was posted or edited. */
  | { kind: "comment" | "inline comment"; number: number; id: number }
  /** `text` is a digest of the body, for an edit. */
  | { kind: "review"; number: number; id: number; dismissed: boolean; text?: string }
  /** The branch moved on from `before`, which is null for a new branch. */
  | { kind: "push"; branch: string; before: string | null }
  /** A result was reported on a commit. `branch` is set for a run that failed on a push to it. */
  | { kind: "status" | "check run" | "workflow run"; sha: string; id: number; attempt?: number; branch?: string }
);
