import { setTimeout as sleep } from "node:timers/promises";
import { Queue as Entries, type Job as Entry, WaitingError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { digestOf } from "../core/base/digest.js";
import { type Dispatcher, keyOf, type Queue, type Task } from "./dispatcher.js";
import { causeOf, type Log } from "./log.js";

/** How long a killed replica's locks and tasks stay held. */
export const LEASE_MS = 10_000;

/**
 * BullMQ only stores and delivers tasks, and the dispatcher limits concurrency. A fixed pool of workers could fill up
 * with one installation's tasks, all waiting on its rate limit.
 */
const UNLIMITED = 1_000_000;

export function redisQueue(redis: Redis, prefix: string, dispatcher: Dispatcher, log: Log): Queue {
  const dispatch = async (entry: Entry<Task>, token: string | undefined): Promise<void> => {
    if (await dispatcher.run(entry.data)) return;
    await entry.moveToWait(token);
    throw new WaitingError();
  };
  // A task's own failures never reach BullMQ. These attempts are for a lock or a connection that was lost.
  const defaultJobOptions = { attempts: 10, backoff: 1000, removeOnComplete: true, removeOnFail: true };
  const entries = new Entries<Task>("jobs", { connection: redis, prefix, defaultJobOptions });
  const worker = new Worker<Task>("jobs", dispatch, {
    connection: redis.duplicate({ maxRetriesPerRequest: null, enableOfflineQueue: true, commandTimeout: undefined }),
    prefix,
    concurrency: UNLIMITED,
    lockDuration: LEASE_MS,
    stalledInterval: LEASE_MS / 2,
    maxStalledCount: UNLIMITED,
  });
  const logError = (error: Error): void => log.debug({ cause: causeOf(error) }, "queue error");
  entries.on("error", logError);
  worker.on("error", logError);

  const depth = (): Promise<number> => entries.getJobCountByTypes("waiting", "active", "delayed");
  return {
    add: async (task) => {
      // Without `keepLastIfActive`, an event that came during its own job would be dropped as a duplicate.
      await entries.add(task.job.kind, task, { deduplication: { id: digestOf(keyOf(task)), keepLastIfActive: true } });
    },
    depth,
    idle: async () => {
      while ((await depth()) > 0) await sleep(20);
    },
    close: async () => {
      await Promise.all([worker.close(), dispatcher.close()]);
      await entries.close();
    },
  };
}
