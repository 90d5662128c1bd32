import { LRUCache } from "lru-cache";
import type { Dispatcher, Queue } from "./dispatcher.js";

/** An entry expires this long after its last write. */
export const ENTRY_TTL_MS = 7 * 86_400_000;
const MAX_ENTRIES_IN_MEMORY = 50_000;

export type Window = { name: string; ms: number; limit: number };

/** The App's working state, in the process or in Redis. If it is lost, a resync rebuilds it. */
export interface Store {
  read(key: string): Promise<Record<string, string>>;
  write(key: string, field: string, value: string): Promise<void>;
  erase(key: string, field: string): Promise<void>;
  /** Spends `cost` and returns 0, unless the sliding window is full. Then returns the milliseconds to wait. */
  spend(window: Window, cost: number): Promise<number>;
  /** Runs `work` while no other replica holds `key`. */
  exclusively(key: string, work: () => Promise<void>): Promise<void>;
  /** Only a store that replicas share has these two. */
  sharedQueue?(dispatcher: Dispatcher): Queue;
  isReachable?(): boolean;
}

export class MemoryStore implements Store {
  private readonly entries = new LRUCache<string, Map<string, string>>({
    max: MAX_ENTRIES_IN_MEMORY,
    ttl: ENTRY_TTL_MS,
  });
  private readonly spent = new Map<string, number[]>();

  async read(key: string): Promise<Record<string, string>> {
    return Object.fromEntries(this.entries.get(key) ?? []);
  }

  async write(key: string, field: string, value: string): Promise<void> {
    this.entries.set(key, (this.entries.get(key) ?? new Map<string, string>()).set(field, value));
  }

  async erase(key: string, field: string): Promise<void> {
    this.entries.get(key)?.delete(field);
  }

  exclusively(_: string, work: () => Promise<void>): Promise<void> {
    return work();
  }

  async spend({ name, ms, limit }: Window, cost: number): Promise<number> {
    const now = Date.now();
    const times = this.spent.get(name) ?? [];
    this.spent.set(name, times);
    while ((times[0] ?? now) <= now - ms) times.shift();
    const blocking = times.at(-limit);
    if (blocking !== undefined) return blocking + ms - now;
    times.push(...Array<number>(cost).fill(now));
    return 0;
  }
}
