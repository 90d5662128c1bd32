import { LRUCache } from "lru-cache";
import { ENTRY_TTL_MS, type Store, type Window } from "./store.js";

const MAX_ENTRIES = 50_000;

export class MemoryStore implements Store {
  private readonly entries = new LRUCache<string, Map<string, string>>({ max: MAX_ENTRIES, ttl: ENTRY_TTL_MS });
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
