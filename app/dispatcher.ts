import PQueue from "p-queue";
import { concurrencyKeyOf, isBulk, type Job } from "../core/context/job.js";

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

/** Concurrent jobs per installation. The total stays well under GitHub's limit of 100 concurrent requests. */
const SLOTS = { events: 8, bulk: 4, resyncs: 2, background: 2 };

interface TaskRunner {
  /** Never throws. */
  run(task: Task): Promise<void>;
  /** Resolves when the installation has budget for a background job, or when the signal aborts. */
  waitForBudget(task: Task, signal: AbortSignal): Promise<void>;
  /** Holds a lock across replicas while `run` lasts. */
  exclusively(key: string, run: () => Promise<void>): Promise<void>;
}

/**
 * Decides when each task runs. Each installation has its own slots, so none can delay another. Without Redis it is the
 * queue too: its tasks are lost on exit, and the resync at the next start recovers them.
 */
export class Dispatcher implements Queue {
  private readonly queues = new Map<string, PQueue>();
  private readonly waiting = new Set<string>();
  private readonly unfinished = new Set<Promise<unknown>>();
  private readonly closing = new AbortController();

  constructor(private readonly runner: TaskRunner) {}

  async add(task: Task): Promise<void> {
    if (this.waiting.has(keyOf(task))) return;
    this.waiting.add(keyOf(task));
    const done: Promise<unknown> = this.run(task).finally(() => this.unfinished.delete(done));
    this.unfinished.add(done);
  }

  async depth(): Promise<number> {
    return this.unfinished.size;
  }

  async idle(): Promise<void> {
    while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.idle();
  }

  /** Returns false for a background task that was skipped because of shutdown. */
  async run(task: Task): Promise<boolean> {
    const { installation, repository, job } = task;
    const key = `${repository} ${concurrencyKeyOf(job)}`;
    const withKeyLocked = (run: () => Promise<void>): Promise<void> =>
      this.inQueue(key, 1, () => this.runner.exclusively(`lane:${key}`, run));
    const inSlot = <T>(kind: keyof typeof SLOTS, run: () => Promise<T>, priority: number = 0): Promise<T> =>
      this.inQueue(`${installation} ${kind}`, SLOTS[kind], run, priority);
    const start = (): Promise<void> => {
      this.waiting.delete(keyOf(task));
      return this.runner.run(task);
    };

    // Take the lock before the slot, so that many tasks for one pull request use only one slot.
    if (!job.background) {
      // A failed suite or a command on an issue can turn a branch red, so neither waits behind pull requests.
      const priority = job.kind === "suites" || job.kind === "issue" ? 1 : 0;
      return withKeyLocked(() => inSlot(isBulk(job) ? "bulk" : "events", start, priority)).then(() => true);
    }
    // A background task takes the lock last, so that it blocks no webhook event while it waits for budget.
    const { signal } = this.closing;
    const runWhenBudgetAllows = async (): Promise<boolean> => {
      if (!signal.aborted) await this.runner.waitForBudget(task, signal);
      if (signal.aborted) return false;
      await withKeyLocked(start);
      return true;
    };
    return inSlot(job.kind === "resync" ? "resyncs" : "background", runWhenBudgetAllows, job.kind === "pull" ? 0 : 1);
  }

  /** How many of an installation's jobs for webhook events are running or waiting for a slot. */
  queuedEvents(installation: number): number {
    const queue = this.queues.get(`${installation} events`);
    return queue ? queue.size + queue.pending : 0;
  }

  private inQueue<T>(name: string, concurrency: number, run: () => Promise<T>, priority: number = 0): Promise<T> {
    let queue = this.queues.get(name);
    if (!queue) {
      queue = new PQueue({ concurrency });
      queue.on("idle", () => this.queues.delete(name));
      this.queues.set(name, queue);
    }
    return queue.add(run, { priority });
  }
}
