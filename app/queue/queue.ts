import type { Job } from "../../core/context/job.js";

export interface Task {
  installation: number;
  /** owner/name */
  repository: string;
  job: Job;
  /** When its webhook arrived, in milliseconds since the epoch. */
  receivedAt?: number;
  /** How often it has failed in a row. */
  failures?: number;
}

/** Holds tasks until they have run. A task is dropped as a duplicate only if an equal one has not started yet. */
export interface Queue {
  add(task: Task): Promise<void>;
  /** Tasks that are waiting or running. */
  depth(): Promise<number>;
  /** Resolves once there are none. */
  idle(): Promise<void>;
  /** Finishes the tasks of events already received, and skips background tasks. */
  close(): Promise<void>;
}

/** The key for deduplication. */
export function keyOf({ installation, repository, job }: Task): string {
  return `${installation} ${repository} ${JSON.stringify(Object.fromEntries(Object.entries(job).sort()))}`;
}
