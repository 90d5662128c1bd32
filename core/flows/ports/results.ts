import type { CheckRun, Status, WorkflowRun } from "../../markers/evidence.js";
import type { CheckOutput, StatusOutput } from "../../report/result.js";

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
