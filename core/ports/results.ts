import type { CheckOutput, StatusOutput } from "../verdict/result.js";

export interface Result {
  id: number;
  name: string;
  url: string | null;
  at: string;
}

export interface Status extends Result {
  state: string;
  description: string;
  creator: string;
}

export interface CheckRun extends Result {
  appId: number;
  isFromActions: boolean;
  suiteId: number;
  /** Its title. */
  description: string;
  /** Null until it completes. */
  conclusion: string | null;
  externalId: string;
  annotated: boolean;
}

export interface WorkflowRun extends Result {
  attempt: number;
  /** When its latest attempt began. */
  startedAt: string;
  workflowId: number;
  suiteId: number;
  event: string;
  /** Null for a fork's branch, whatever it is called. */
  branch: string | null;
  conclusion: string | null;
}

export interface Results {
  /** Newest first. */
  statuses(commit: string): Promise<Status[]>;
  /** Newest first. With `appId`, only that App's. */
  checkRuns(commit: string, appId?: number): Promise<CheckRun[]>;
  workflowRuns(commit: string): Promise<WorkflowRun[]>;
  /** The latest commits in the history of `tip` on which anything failed. Empty if the token cannot see results. */
  commitsWithFailures(tip: string): Promise<string[]>;
  /** The check run id of each job of a workflow run, with the attempt that it belongs to. */
  attemptsOfJobs(run: number): Promise<[id: number, attempt: number][]>;
  /** How an earlier attempt of a workflow run ended. */
  conclusionOfAttempt(run: number, attempt: number): Promise<string | null>;
  /** Whether a cancelled job was stopped by its time limit. */
  ranOutOfTime(checkRun: number): Promise<boolean>;
  /** False if GitHub refuses, as it does without the permission `actions: write`. */
  rerunFailedJobs(run: number): Promise<boolean>;
  postStatus(commit: string, status: StatusOutput): Promise<void>;
  createCheckRun(commit: string, output: CheckOutput): Promise<void>;
  updateCheckRun(id: number, output: CheckOutput): Promise<void>;
}
