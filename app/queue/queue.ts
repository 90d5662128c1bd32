import type { Job } from "../../core/context/job.js";

export interface Task {
  installation: number;
  /** owner/name */
  repository: string;
  job: Job;
  /** When the webhook behind it came, in milliseconds. */
  receivedAt?: number;
  /** How often it has failed in a row. */
  failures?: number;
}

/** Holds tasks until they have run. An equal task that is still waiting is not added twice; one that is running is. */
export interface Queue {
  add(task: Task): Promise<void>;
  /** Tasks that are waiting or running. */
  depth(): Promise<number>;
  /** Resolves once there are none. */
  idle(): Promise<void>;
  /** Finishes the work for events already taken, and leaves the rest. */
  close(): Promise<void>;
}

/** The same for equal tasks. */
export function keyOf({ installation, repository, job }: Task): string {
  return `${installation} ${repository} ${JSON.stringify(job, Object.keys(job).sort())}`;
}
