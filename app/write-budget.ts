import { setTimeout as sleep } from "node:timers/promises";

const WINDOW_MS = 60_000;
/** The rest is kept for commands and pushes, which must not wait behind a branch's update. */
const BULK_SHARE = 0.75;

/** At most so many writes in any minute, in a burst if need be. GitHub's limit is counted that way too. */
export class WriteBudget {
  private readonly spent: number[] = [];

  constructor(private readonly perMinute: number) {}

  async take(bulk: boolean): Promise<void> {
    const limit = bulk ? Math.ceil(this.perMinute * BULK_SHARE) : this.perMinute;
    for (;;) {
      const now = Date.now();
      while ((this.spent[0] ?? now) <= now - WINDOW_MS) this.spent.shift();
      const blocking = this.spent.at(-limit);
      if (blocking === undefined) break;
      await sleep(blocking + WINDOW_MS - now);
    }
    this.spent.push(Date.now());
  }
}
