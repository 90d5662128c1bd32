import { setTimeout as sleep } from "node:timers/promises";
import { Queue as Entries, type Job as Entry, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { Mutex } from "redis-semaphore";
import { digestOf } from "../../core/base/digest.js";
import { causeOf, type Log } from "../log.js";
import type { Dispatcher } from "./dispatcher.js";
import { keyOf, type Queue, type Task } from "./queue.js";

/** How long a killed replica's locks and tasks stay held. */
const LEASE_MS = 10_000;

class Lock extends Mutex {
  /** The library renews from a timer, where a failed Redis command would end the process. */
  override _refresh(): Promise<boolean> {
    return super._refresh().catch(() => false);
  }
}

/** Runs `work` while no other replica holds `key`. Throws afterwards if the lock ran out meanwhile. */
export async function withLock<T>(redis: Redis, key: string, work: () => Promise<T>): Promise<T> {
  const timing = { lockTimeout: LEASE_MS, refreshInterval: LEASE_MS / 4, retryInterval: 50, acquireTimeout: Infinity };
  const lock = new Lock(redis, key, { ...timing, onLockLost: () => {} });
  await lock.acquire();
  try {
    const result = await work();
    if (!(await lock._refresh())) throw new Error("a job outlived its lock");
    return result;
  } finally {
    await lock.release();
  }
}

/**
 * BullMQ only stores and delivers tasks, and the dispatcher limits concurrency. A fixed pool of workers could fill up
 * with one installation's tasks, all waiting on its rate limit.
 */
const UNLIMITED = 1_000_000;

export class RedisQueue implements Queue {
  private readonly entries: Entries<Task>;
  private readonly worker: Worker<Task>;

  constructor(
    private readonly redis: Redis,
    private readonly prefix: string,
    private readonly dispatcher: Dispatcher,
    log: Log,
  ) {
    // A task's own failures never reach BullMQ. These attempts are for a lock or a connection that was lost.
    const defaultJobOptions = { attempts: 10, backoff: 1000, removeOnComplete: true, removeOnFail: true };
    this.entries = new Entries<Task>("jobs", { connection: redis, prefix, defaultJobOptions });
    this.worker = new Worker<Task>("jobs", (entry, token) => this.process(entry, token), {
      connection: redis.duplicate({ maxRetriesPerRequest: null, enableOfflineQueue: true, commandTimeout: undefined }),
      prefix,
      concurrency: UNLIMITED,
      lockDuration: LEASE_MS,
      stalledInterval: LEASE_MS / 2,
      maxStalledCount: UNLIMITED,
    });
    const logError = (error: Error): void => log.debug({ cause: causeOf(error) }, "queue error");
    this.entries.on("error", logError);
    this.worker.on("error", logError);
  }

  async add(task: Task): Promise<void> {
    // Without `keepLastIfActive`, an event that came during its own job would be dropped as a duplicate.
    await this.entries.add(task.job.kind, task, {
      deduplication: { id: digestOf(keyOf(task)), keepLastIfActive: true },
    });
  }

  depth(): Promise<number> {
    return this.entries.getJobCountByTypes("waiting", "active", "delayed");
  }

  async idle(): Promise<void> {
    while ((await this.depth()) > 0) await sleep(20);
  }

  async close(): Promise<void> {
    const closed = this.worker.close();
    this.dispatcher.close();
    await closed;
    await this.entries.close();
  }

  private async process(entry: Entry<Task>, token: string | undefined): Promise<void> {
    const ran = await this.dispatcher.run(entry.data, {
      exclusively: (key, run) => withLock(this.redis, `${this.prefix}:lane:${key}`, run),
    });
    if (ran) return;
    await entry.moveToWait(token);
    throw new WaitingError();
  }
}
