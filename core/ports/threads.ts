import type { Account } from "../policy/commenter.js";

export interface Comment {
  id: number;
  account: Account;
  body: string;
  createdAt: string;
  edited: boolean;
  /** Whether it carries the reaction that `acknowledge` adds, from anyone. `hasAcknowledged` tells whose it is. */
  acknowledged: boolean;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  open: boolean;
}

/** The conversations of pull requests and issues, which share one series of numbers. */
export interface Threads {
  /** Oldest first. */
  comments(thread: number): Promise<Comment[]>;
  comment(thread: number, body: string): Promise<number>;
  editComment(id: number, body: string): Promise<void>;
  deleteComment(id: number): Promise<void>;
  acknowledge(commentId: number): Promise<void>;
  /** Whether this account added that reaction. It costs a call, until the answer is yes. */
  hasAcknowledged(commentId: number): Promise<boolean>;
  /** None for a thread that does not exist. */
  labels(thread: number): Promise<string[]>;
  addLabels(thread: number, labels: string[]): Promise<void>;
  removeLabel(thread: number, label: string): Promise<void>;
  /** Open issues that this account opened, newest first. */
  ownIssues(): Promise<Issue[]>;
  /** Null when the repository has issues switched off. */
  openIssue(title: string, body: string): Promise<number | null>;
  updateIssue(number: number, change: Partial<Omit<Issue, "number">>): Promise<void>;
}
