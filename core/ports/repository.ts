import type { Role } from "../policy/commenter.js";
import type { Activity } from "./activity.js";
import type { History } from "./history.js";
import type { LedgerStore } from "./ledger-store.js";
import type { Pulls } from "./pulls.js";
import type { Pushes } from "./pushes.js";
import type { Results } from "./results.js";
import type { ReviewThreads } from "./review-threads.js";
import type { Threads } from "./threads.js";

export interface RepoInfo {
  defaultBranch: string;
  isPrivate: boolean;
  url: string;
}

export interface Files {
  /** A file's text at a commit, or null when there is none. */
  read(commit: string, path: string): Promise<string | null>;
  /** A file on another repository's default branch, or null when it cannot be seen. */
  readElsewhere(repository: string, path: string): Promise<string | null>;
}

/** One repository on GitHub, as one account sees it. */
export interface Repository {
  /** owner/name */
  name: string;
  /** The login that writes are made as. */
  self(): Promise<string>;
  about(): Promise<RepoInfo>;
  roleOf(login: string): Promise<Role>;
  /** The checks a branch requires, from rulesets and classic protection. `recalled` allows a cached answer. */
  requiredChecks(branch: string, age?: "fresh" | "recalled"): Promise<string[]>;
  activity: Activity;
  files: Files;
  history: History;
  pulls: Pulls;
  pushes: Pushes;
  results: Results;
  reviewThreads: ReviewThreads;
  threads: Threads;
  ledger: LedgerStore;
}
