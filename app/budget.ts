import { setTimeout as sleep } from "node:timers/promises";
import { Meter } from "../core/adapters/github/meter.js";
import { Failure } from "../core/report/failure.js";
import type { Store, Window } from "./store/store.js";

/** How full the minute's writes may be for each kind of work to go on. The rest is kept for fresh events. */
const WRITE_SHARE = { event: 1, bulk: 0.75, background: 0.5 };
/** At the default of 80 writes, a resync and its jobs make 400 calls a minute. GitHub allows 900 points. */
const BACKGROUND_CALLS_PER_WRITE = 5;
const CALLS_PER_JOB = 10;
/** The part of the hourly limit that background jobs leave alone. */
const RESERVE = 0.2;
/** What strangers' views may cost: a tenth of the smallest hourly limit, and a fifth of the points in a minute. */
const VIEW_CALLS = { paid: { ms: 3_600_000, limit: 500 }, any: { ms: 60_000, limit: 180 } };
const LOOK_AGAIN_MS = 1000;

/** One installation's share of GitHub. A burst is allowed, as GitHub too counts by the minute. */
export class Budget {
  readonly meter = new Meter();

  constructor(
    private readonly installation: number,
    private readonly writesPerMinute: number,
    private readonly store: Store,
    private readonly now: () => Date,
  ) {}

  write(kind: "event" | "bulk"): Promise<void> {
    return this.take(this.window("writes", WRITE_SHARE[kind]), 1);
  }

  backgroundCall(): Promise<void> {
    return this.take(this.window("background", BACKGROUND_CALLS_PER_WRITE), 1);
  }

  /** Throws once views have had their share. */
  async mayView(): Promise<void> {
    const isOut = async (kind: keyof typeof VIEW_CALLS, cost: number): Promise<boolean> =>
      (await this.store.spend(this.viewWindow(kind), cost)) > 0;
    if (this.meter.pausedUntil > Date.now() || (await isOut("paid", 0)) || (await isOut("any", 1))) {
      throw new Failure("github", "views have used their share of the API budget");
    }
  }

  readonly noteView = (_: unknown, status: number): void => {
    if (status !== 304) this.store.spend(this.viewWindow("paid"), 1).catch(() => {});
  };

  /** A background job waits before it starts, not while it holds a pull request's lane. */
  async spare(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // A store that is away for a moment has no room.
      if (await this.tookRoomForJob().catch(() => false)) return;
      await sleep(LOOK_AGAIN_MS);
    }
  }

  private async tookRoomForJob(): Promise<boolean> {
    const { quota, pausedUntil } = this.meter;
    const isLow = quota !== null && quota.remaining < quota.limit * RESERVE && quota.resetsAt >= this.now().getTime();
    if (isLow || pausedUntil > Date.now()) return false;
    if ((await this.store.spend(this.window("writes", WRITE_SHARE.background), 0)) > 0) return false;
    return (await this.store.spend(this.window("background", BACKGROUND_CALLS_PER_WRITE), CALLS_PER_JOB)) === 0;
  }

  private viewWindow(kind: keyof typeof VIEW_CALLS): Window {
    return { name: `${kind} views ${this.installation}`, ...VIEW_CALLS[kind] };
  }

  private window(name: string, share: number): Window {
    return { name: `${name} ${this.installation}`, ms: 60_000, limit: Math.ceil(this.writesPerMinute * share) };
  }

  private async take(window: Window, cost: number): Promise<void> {
    for (let wait = await this.store.spend(window, cost); wait > 0; wait = await this.store.spend(window, cost))
      await sleep(wait);
  }
}
