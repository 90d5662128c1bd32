import type { Account } from "../policy/commenter.js";

/** A comment or a review's body, with who has changed it. */
export interface Post {
  id: string;
  url: string;
  account: Account;
  /** With LF line ends. */
  body: string;
  /** When it was last written or edited. */
  at: string;
  /**
   * Whether anyone but its writer may have edited it. For replies and conversation comments only the last edit is
   * looked at: people tick boxes in a bot's summary, which the bot then writes anew.
   */
  isEditedByOthers: boolean;
}

export interface SubmittedReview extends Post {
  state: string;
  commit: string | null;
  submittedAt: string;
}

export interface ReviewThread {
  first: Post;
  /** The latest replies, oldest first. */
  replies: Post[];
  /** The review and the commit that it was opened in. */
  reviewId: string | null;
  commit: string | null;
  path: string;
  line: number | null;
  isOutdated: boolean;
  /** Null while it is not resolved. GitHub does not always say who resolved it, and never when. */
  resolvedBy: Account | "unknown" | null;
}

/** All that has been written on a pull request, oldest first. */
export interface Discussion {
  threads: ReviewThread[];
  reviews: SubmittedReview[];
  comments: Post[];
}

export interface ReviewThreads {
  discussion(number: number): Promise<Discussion>;
  /** The newest finished check run of this name by this bot. Its body is its title, summary and text. */
  checkBy(commit: string, name: string, login: string): Promise<Post | null>;
}
