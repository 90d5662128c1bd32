import { setTimeout as sleep } from "node:timers/promises";
import { Meter } from "../core/adapters/github/meter.js";
import { Failure } from "../core/base/failure.js";
import type { Store, Window } from "./store/store.js";

/** How full the minute's writes may be for each kind of work to go on. The rest is kept for fresh events. */
const WRITE_SHARE = { event: 1, bulk: 0.75, background: 0.5 };
/** For resyncs and their jobs, of GitHub's 900 points. It grows with a write budget above the default. */
const BACKGROUND_CALLS = { perMinute: 400, perWrite: 5 };
const CALLS_PER_JOB = 10;
/** The part of the hourly limit that background jobs leave alone. */
const RESERVE = 0.2;
/** What strangers' views may cost: a tenth of the smallest hourly limit, and a fifth of the points in a minute. */
const VIEW_CALLS = { paid: { ms: 3_600_000, limit: 500 }, any: { ms: 60_000, limit: 180 } };
const POLL_MS = 1000;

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
    return this.take(this.writes(kind));
  }

  backgroundCall(): Promise<void> {
    return this.take(this.backgroundCalls());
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
  async waitForBudget(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // A store that is away for a moment has no room.
      if (await this.tryReserveJob().catch(() => false)) return;
      await sleep(POLL_MS);
    }
  }

  private async tryReserveJob(): Promise<boolean> {
    const { quota, pausedUntil } = this.meter;
    const isLow = quota !== null && quota.remaining < quota.limit * RESERVE && quota.resetsAt >= this.now().getTime();
    if (isLow || pausedUntil > Date.now()) return false;
    if ((await this.store.spend(this.writes("background"), 0)) > 0) return false;
    return (await this.store.spend(this.backgroundCalls(), CALLS_PER_JOB)) === 0;
  }

  private viewWindow(kind: keyof typeof VIEW_CALLS): Window {
    return { name: `${kind} views ${this.installation}`, ...VIEW_CALLS[kind] };
  }

  private writes(kind: keyof typeof WRITE_SHARE): Window {
    const limit = Math.ceil(this.writesPerMinute * WRITE_SHARE[kind]);
    return { name: `writes ${this.installation}`, ms: 60_000, limit };
  }

  private backgroundCalls(): Window {
    const limit = Math.max(BACKGROUND_CALLS.perMinute, BACKGROUND_CALLS.perWrite * this.writesPerMinute);
    return { name: `background ${this.installation}`, ms: 60_000, limit };
  }

  private async take(window: Window): Promise<void> {
    for (let wait = await this.store.spend(window, 1); wait > 0; wait = await this.store.spend(window, 1))
      await sleep(wait);
  }
}
