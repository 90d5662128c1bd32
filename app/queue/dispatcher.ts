import PQueue from "p-queue";
import { concurrencyKeyOf, isBulk } from "../../core/context/job.js";
import type { Task } from "./queue.js";

/** Concurrent jobs per installation. The total stays well under GitHub's limit of 100 concurrent requests. */
const SLOTS = { events: 8, bulk: 4, resyncs: 2, background: 2 };

export interface TaskRunner {
  /** Never throws. */
  run(task: Task): Promise<void>;
  /** Resolves when the installation has budget for a background job, or when the signal aborts. */
  waitForBudget(task: Task, signal: AbortSignal): Promise<void>;
}

export interface RunHooks {
  /** Holds a lock across replicas while `run` lasts. */
  exclusively?(key: string, run: () => Promise<void>): Promise<void>;
  onStart?(): void;
}

/** Decides when each task runs. Each installation has its own slots, so none can delay another. */
export class Dispatcher {
  private readonly queues = new Map<string, PQueue>();
  private readonly closing = new AbortController();

  constructor(private readonly runner: TaskRunner) {}

  /** Returns false for a background task that was skipped because of shutdown. */
  async run(task: Task, { exclusively = (_, run) => run(), onStart }: RunHooks): Promise<boolean> {
    const { installation, repository, job } = task;
    const key = `${repository} ${concurrencyKeyOf(job)}`;
    const withKeyLocked = (run: () => Promise<void>): Promise<void> =>
      this.inQueue(key, 1, () => exclusively(key, run));
    const inSlot = <T>(kind: keyof typeof SLOTS, run: () => Promise<T>, priority: number = 0): Promise<T> =>
      this.inQueue(`${installation} ${kind}`, SLOTS[kind], run, priority);
    const start = (): Promise<void> => {
      onStart?.();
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

  close(): void {
    this.closing.abort();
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
