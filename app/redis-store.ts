import { Redis } from "ioredis";
import { Mutex } from "redis-semaphore";
import { Failure, messageOf } from "../core/base/failure.js";
import type { Log } from "./log.js";
import { LEASE_MS, redisQueue } from "./redis-queue.js";
import { ENTRY_TTL_MS, type Store } from "./store.js";

/** Under the ten seconds that GitHub waits for a webhook's answer. */
const COMMAND_TIMEOUT_MS = 5000;

const WRITE = `redis.call("hset", KEYS[1], ARGV[1], ARGV[2]) redis.call("pexpire", KEYS[1], ARGV[3])`;

/** A sliding window, kept as a list of times, oldest first. Uses Redis's clock, as the replicas' may differ. */
const SPEND = `
local ms, limit, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call("time")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
while tonumber(redis.call("lindex", KEYS[1], 0) or now) <= now - ms do redis.call("lpop", KEYS[1]) end
local blocking = limit <= redis.call("llen", KEYS[1]) and redis.call("lindex", KEYS[1], -limit)
if blocking then return blocking + ms - now end
for _ = 1, cost do redis.call("rpush", KEYS[1], now) end
redis.call("pexpire", KEYS[1], ms)
return 0`;

export async function redisStore(url: string, appId: string, log: Log): Promise<Store> {
  const redis = await connect(url, log);
  // Raise this version when the format of stored tasks or values changes.
  const prefix = `teamgate:v1:${appId}`;
  return {
    read: (key) => redis.hgetall(`${prefix}:notes:${key}`),
    write: async (key, field, value) => {
      await redis.eval(WRITE, 1, `${prefix}:notes:${key}`, field, value, ENTRY_TTL_MS);
    },
    erase: async (key, field) => {
      await redis.hdel(`${prefix}:notes:${key}`, field);
    },
    spend: async ({ name, ms, limit }, cost) =>
      Number(await redis.eval(SPEND, 1, `${prefix}:window:${name}`, ms, `${limit}`, cost)),
    exclusively: (key, work) => withLock(redis, `${prefix}:${key}`, work),
    sharedQueue: (dispatcher) => redisQueue(redis, prefix, dispatcher, log),
    isReachable: () => redis.status === "ready",
  };
}

async function connect(url: string, log: Log): Promise<Redis> {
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
  return redis;
}

class Lock extends Mutex {
  /** The library renews from a timer, where a failed Redis command would end the process. */
  override _refresh(): Promise<boolean> {
    return super._refresh().catch(() => false);
  }
}

/** Throws afterwards if the lock ran out while `work` ran. */
async function withLock(redis: Redis, key: string, work: () => Promise<void>): Promise<void> {
  const timing = { lockTimeout: LEASE_MS, refreshInterval: LEASE_MS / 4, retryInterval: 50, acquireTimeout: Infinity };
  const lock = new Lock(redis, key, { ...timing, onLockLost: () => {} });
  await lock.acquire();
  try {
    await work();
    if (!(await lock._refresh())) throw new Error("a job outlived its lock");
  } finally {
    await lock.release();
  }
}
