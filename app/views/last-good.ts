import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";

/** As long as GitHub's rate limit can last. */
const KEPT_MS = 3_600_000;
/** How long a visitor waits for GitHub when there is a copy to show. */
const PATIENCE_MS = 3000;

/** `ageMinutes` is set on a copy that is shown because nothing newer could be read. */
export type Shown<T> = { value: T; ageMinutes?: number };

/** The last successful read of each page or badge, by a key that starts with owner/name in lower case. */
export class LastGood<T extends object> {
  private readonly copies = new LRUCache<string, { value: T; at: number }>({
    maxSize: 16 * 1024 * 1024,
    sizeCalculation: (copy, key) => JSON.stringify(copy).length + key.length,
    ttl: KEPT_MS,
  });
  /** Rises with each `forget`, so that a read that began earlier is not kept. */
  private generation = 0;

  constructor(private readonly now: () => Date) {}

  async read(key: string, load: () => Promise<T | null>): Promise<Shown<T> | null> {
    const { generation } = this;
    const fresh = load().then((value) => {
      if (!value) this.copies.delete(key);
      else if (generation === this.generation) this.copies.set(key, { value, at: this.now().getTime() });
      return value && { value };
    });
    const answer = await Promise.race([fresh.catch(() => undefined), sleep(PATIENCE_MS, undefined, { ref: false })]);
    const copy = answer === undefined && this.copies.get(key);
    return copy ? { value: copy.value, ageMinutes: Math.ceil((this.now().getTime() - copy.at + 1) / 60_000) } : fresh;
  }

  forget(prefix: string): void {
    this.generation += 1;
    for (const key of [...this.copies.keys()]) if (key.startsWith(prefix)) this.copies.delete(key);
  }
}
