import type { Job } from "../core/flows/job.js";

export interface Task {
  installation: number;
  /** owner/name */
  repository: string;
  job: Job;
}

/** Runs tasks one at a time in each lane. An equal task that is still waiting is not added twice; one that is running is. */
export interface Queue {
  add(task: Task, delayMs?: number): Promise<void>;
  /** Resolves once nothing is running or waiting, apart from delayed tasks. */
  idle(): Promise<void>;
  close(): Promise<void>;
}

/** A task that throws is tried again after each of these. */
export const RETRY_DELAYS_MS = [1_000, 5_000, 30_000, 120_000, 600_000];
