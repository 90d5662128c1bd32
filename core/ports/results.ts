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
  postStatus(commit: string, status: StatusOutput): Promise<void>;
  createCheckRun(commit: string, output: CheckOutput): Promise<void>;
  updateCheckRun(id: number, output: CheckOutput): Promise<void>;
}
