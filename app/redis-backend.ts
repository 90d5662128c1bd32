import { Redis } from "ioredis";
import { Failure, messageOf } from "../core/base/failure.js";
import type { Backend } from "./backend.js";
import type { Log } from "./log.js";
import { RedisQueue } from "./queue/redis-queue.js";
import { RedisStore } from "./store/redis-store.js";

/** Under the ten seconds that GitHub waits for a webhook's answer. */
const COMMAND_TIMEOUT_MS = 5000;

export async function inRedis(url: string, appId: string, log: Log): Promise<Backend> {
  // With no offline queue, a webhook that cannot be stored fails at once, and GitHub lists it as failed.
  const redis = new Redis(url, { lazyConnect: true, enableOfflineQueue: false, commandTimeout: COMMAND_TIMEOUT_MS });
  let problem: string | null = null;
  redis.on("error", (error) => {
    if (problem === null) log.error({ cause: messageOf(error) }, "Redis is unreachable");
    problem = messageOf(error);
  });
  redis.on("ready", () => {
    if (problem !== null) log.info("Redis is back");
    problem = null;
  });
  await redis.connect().catch((error: unknown) => {
    throw new Failure(
      "redis",
      `Redis cannot be reached: ${problem ?? messageOf(error)}`,
      "start Redis, or correct REDIS_URL",
    );
  });

  // Raise this version when the format of stored tasks or values changes.
  const prefix = `teamgate:v1:${appId}`;
  return {
    store: new RedisStore(redis, prefix),
    queueFor: (dispatcher) => new RedisQueue(redis, prefix, dispatcher, log),
    isReachable: () => redis.status === "ready",
  };
}
