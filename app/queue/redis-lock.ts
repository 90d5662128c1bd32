import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";

/** How long a killed replica keeps what it held. */
export const LEASE_MS = 10_000;
const LONGEST_PAUSE_MS = 500;

/** Sets the time a lock has left, if it is still ours. No time at all removes it. */
const EXPIRE_OWN = `if redis.call("get", KEYS[1]) == ARGV[1] then return redis.call("pexpire", KEYS[1], ARGV[2]) end return 0`;

/** Runs `work` while no other replica holds `key`. Throws afterwards if the lock ran out meanwhile. */
export async function withLock(redis: Redis, key: string, work: () => Promise<void>): Promise<void> {
  const token = randomUUID();
  for (let pause = 10; !(await redis.set(key, token, "PX", LEASE_MS, "NX")); pause *= 1.5)
    await sleep(Math.min(pause, LONGEST_PAUSE_MS));
  const expireIn = (ms: number): Promise<unknown> => redis.eval(EXPIRE_OWN, 1, key, token, ms).catch(() => 0);
  const renewal = setInterval(() => void expireIn(LEASE_MS), LEASE_MS / 4);
  try {
    await work();
  } finally {
    clearInterval(renewal);
  }
  if (!(await expireIn(0))) throw new Error("a job outlived its lock");
}
