import type { LedgerTip } from "./ledger-store.js";
import type { RepoInfo } from "./repository.js";

export interface RepoComment {
  id: number;
  thread: number;
  onPull: boolean;
  createdAt: string;
  mayHoldCommand: boolean;
  acknowledged: boolean;
}

/** The latest status or check run of one name. */
export interface SurveyedResult {
  name: string;
  /** Null for a check run that is in progress. */
  state: string | null;
  /** A status's creator, or a check run's App id. */
  by: string | number;
  /** A status's description, or a check run's external id. */
  text: string;
  url: string;
  /** Empty while in progress. */
  at: string;
}

export interface SurveyedPull {
  number: number;
  state: string;
  updatedAt: string;
  head: { sha: string; branch: string; label: string; isFork: boolean };
  base: string;
}

export interface SurveyedOpenPull extends SurveyedPull {
  /** The newest first. */
  results: SurveyedResult[];
  /** These two have no meaning of their own. They change when a workflow run ends, or a thread is resolved. */
  workflowRuns: unknown;
  threads: unknown;
  /** One of the three lists is cut short. */
  isPartial: boolean;
}

/** The state of a whole repository, in enough detail to tell what has changed. */
export interface Survey {
  about: RepoInfo;
  /** Of the default branch. Null in an empty repository. */
  tip: string | null;
  /** False if none of the default branch's last ten commits has a result that failed or is unfinished. */
  mayBeFailing: boolean;
  /** When the oldest of those ten commits was made, or 0 if the branch has fewer. */
  tenthCommitAt: number;
  /** Null if the ledger was deleted. */
  ledger: LedgerTip | null;
  hasMergeGroups: boolean;
  /** The hundred closed or merged pull requests that were updated last. */
  closed: SurveyedPull[];
  /** When an issue or a closed pull request was last updated, or 0. */
  otherThreadsUpdatedAt: number;
  /** Reads further pages if there are many. The last changed come first. */
  open(): Promise<SurveyedOpenPull[]>;
}

/** What a resync reads, to find the changes that no webhook reported. */
export interface Activity {
  /** Null if the token may not read all of it. */
  survey(): Promise<Survey | null>;
  /** Conversation comments, newest first. Stops after the first page with a comment that `isOld`. */
  comments(isOld: (comment: RepoComment) => boolean): Promise<RepoComment[]>;
  /** The hash of each of these files at a commit, or null where there is none. */
  hashes(commit: string, paths: readonly string[]): Promise<Map<string, string | null>>;
  setExternalId(checkRun: number, externalId: string): Promise<void>;
}
