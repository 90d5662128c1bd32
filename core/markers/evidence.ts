interface Result {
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
