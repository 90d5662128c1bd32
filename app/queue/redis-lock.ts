import type { Redis } from "ioredis";
import { Mutex } from "redis-semaphore";

/** How long a killed replica's locks and tasks stay held. */
export const LEASE_MS = 10_000;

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
