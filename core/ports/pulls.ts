import type { Account } from "../policy/commenter.js";
import type { RepoInfo } from "./repository.js";

/** One of GitHub's own reviews, in any state. */
export interface Approval {
  id: number;
  at: string;
  account: Account;
  state: string;
  commit: string | null;
  body: string;
  url: string;
}

/** A comment on the diff, or a reply to one. */
export interface InlineComment {
  id: number;
  reviewId: number | null;
  account: Account;
  body: string;
  createdAt: string;
  updatedAt: string;
  path: string;
  line: number | null;
  url: string;
}

export interface Dismissal {
  reviewId: number;
  /** Who dismissed it. */
  account: Account;
  at: string;
  wasApproval: boolean;
}

export interface PullEvents {
  /** When someone last gave it another base branch. */
  retargetedAt: string | null;
  dismissals: Dismissal[];
}

export interface PullSummary {
  number: number;
  state: "open" | "closed" | "merged";
  draft: boolean;
  autoMerge: boolean;
  /** `label` is owner:branch. */
  head: { sha: string; branch: string; label: string; isFork: boolean };
  base: { sha: string; branch: string };
  /** The branch it will end up in: its base, or for a stacked pull request the stack's base. */
  trunk: string;
  labels: string[];
  updatedAt: string;
}

export interface Pull extends PullSummary {
  title: string;
  body: string;
  opener: Account;
  openedAt: string;
  commentCount: number;
  inlineCommentCount: number;
  /** Included in GitHub's response, which saves a call. */
  repository: RepoInfo;
}

/** A pull request as a list gives it. */
export type ListedPull = Omit<Pull, "commentCount" | "inlineCommentCount">;

export interface Pulls {
  get(number: number): Promise<Pull | null>;
  /** Every open pull request. */
  open(): Promise<PullSummary[]>;
  /** Like `open`, but usually in one call, as it reads only what changed. May include some that have closed. */
  probablyOpen(): Promise<PullSummary[]>;
  /** Closed and merged pull requests from a head label, newest first. */
  closedFrom(label: string): Promise<PullSummary[]>;
  /** The open pull requests that hold a commit which is not on the default branch. */
  openWith(commit: string): Promise<number[]>;
  /** GitHub's own reviews that were submitted, oldest first. */
  reviews(number: number): Promise<Approval[]>;
  /** Oldest first. */
  inlineComments(number: number): Promise<InlineComment[]>;
  events(number: number): Promise<PullEvents>;
  /** Merged pull requests, the last updated first: at least `count`, if there are that many. */
  lastMerged(count: number): Promise<PullSummary[]>;
  /** At most `count` pull requests in any state that were updated since that time, the last updated first. */
  updatedSince(time: Date, count: number): Promise<ListedPull[]>;
}
