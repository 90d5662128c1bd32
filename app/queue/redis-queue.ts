import { setTimeout as sleep } from "node:timers/promises";
import { Queue as Entries, type Job as Entry, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { digestOf } from "../../core/base/digest.js";
import { causeOf, type Log } from "../log.js";
import type { Dispatcher } from "./dispatcher.js";
import { keyOf, type Queue, type Task } from "./queue.js";
import { LEASE_MS, withLock } from "./redis-lock.js";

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
      exclusively: (lane, run) => withLock(this.redis, `${this.prefix}:lane:${lane}`, run),
    });
    if (ran) return;
    await entry.moveToWait(token);
    throw new WaitingError();
  }
}
