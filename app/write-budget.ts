import { setTimeout as sleep } from "node:timers/promises";
import type { WriteKind } from "../core/adapters/github/client.js";
import { WritePostponed } from "../core/base/write-postponed.js";
import type { Store, Window } from "./store/store.js";

export interface WriteLimits {
  writesPerMinute: number;
  writesPerHour: number;
}

type Kind = Exclude<WriteKind, "free">;

/** How full a limit may be for each kind of write to go ahead. A bulk job leaves some room for webhook events. */
const SHARES: Record<"event" | "bulk", Record<Kind, number>> = {
  event: { block: 1, result: 0.85, note: 0.7 },
  bulk: { block: 0.9, result: 0.75, note: 0.7 },
};
/** Each event's job in the queue may need a block and part of a ledger commit, so that much is kept free for it. */
const KEPT_PER_EVENT = 1.25;
/** However long the queue is, this much of the limit stays open to every kind. */
const SMALLEST_SHARE = 0.1;
const [MINUTE_MS, HOUR_MS, POLL_MS] = [60_000, 3_600_000, 1000];
/** Running a job again costs reads, so it waits at least this long for a limit to free more than one write. */
const SHORTEST_DELAY_MS = { minute: 5000, hour: 300_000 };

/** Spends one installation's writes in order: blocks, then other results, then notes. */
export class WriteBudget {
  constructor(
    private readonly installation: number,
    private readonly limits: WriteLimits,
    private readonly store: Store,
    /** How many jobs for webhook events are waiting or running. */
    private readonly queuedEvents: () => number,
  ) {}

  /** A block waits for its turn, and only for the minute's limit: GitHub says whether the hour's is really reached. */
  async take(kind: WriteKind, job: "event" | "bulk"): Promise<void> {
    if (kind === "free") return;
    const hourWait = kind === "block" ? 0 : await this.store.spend(this.hour(SHARES[job][kind]), 0);
    if (hourWait > 0) throw new WritePostponed(Math.max(hourWait, SHORTEST_DELAY_MS.hour));

    // A bulk job would have to read every pull request again, so it waits for a result's turn too.
    const giveUpAt = kind === "block" ? Infinity : Date.now() + (job === "bulk" && kind === "result" ? MINUTE_MS : 0);
    const goesFirst = job === "bulk" && kind === "block" && (await this.store.spend(this.firstBlocks(), 1)) === 0;
    for (;;) {
      const wait = await this.store.spend(this.minute(kind, goesFirst ? "event" : job), 1);
      if (wait === 0) break;
      if (Date.now() >= giveUpAt) throw new WritePostponed(Math.max(wait, SHORTEST_DELAY_MS.minute));
      await sleep(Math.min(wait, POLL_MS));
    }
    await this.store.spend({ ...this.hour(1), limit: Number.MAX_SAFE_INTEGER }, 1);
  }

  /** Whether this minute has room for the least urgent kind of write. */
  async hasRoom(): Promise<boolean> {
    return (await this.store.spend(this.minute("note", "bulk"), 0)) === 0;
  }

  private minute(kind: Kind, job: "event" | "bulk"): Window {
    const { writesPerMinute } = this.limits;
    const kept = kind === "block" && job === "event" ? 0 : KEPT_PER_EVENT * this.queuedEvents();
    const limit = Math.ceil(Math.max(writesPerMinute * SHARES[job][kind] - kept, writesPerMinute * SMALLEST_SHARE));
    return { name: `writes ${this.installation}`, ms: MINUTE_MS, limit };
  }

  /** A few of a red branch's blocks each minute go out however many events are queued. */
  private firstBlocks(): Window {
    const limit = Math.ceil(this.limits.writesPerMinute * SMALLEST_SHARE);
    return { name: `first blocks ${this.installation}`, ms: MINUTE_MS, limit };
  }

  private hour(share: number): Window {
    const limit = Math.ceil(this.limits.writesPerHour * share);
    return { name: `hourly writes ${this.installation}`, ms: HOUR_MS, limit };
  }
}
