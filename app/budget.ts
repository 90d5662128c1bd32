import { setTimeout as sleep } from "node:timers/promises";
import { Meter } from "../core/adapters/github/meter.js";
import { Failure } from "../core/base/failure.js";
import type { Job } from "../core/context/job.js";
import type { Store, Window } from "./store/store.js";
import type { WriteBudget } from "./write-budget.js";

/** How many of GitHub's 900 points a minute background jobs may use. Grows if the write limit is raised. */
const BACKGROUND_CALLS = { perMinute: 400, perWrite: 5 };
const CALLS_PER_JOB = 10;
/** The fraction of the hourly limit that background jobs leave unused. */
const RESERVE = 0.2;
/** Limits for badges and status pages: a tenth of the smallest hourly limit, and a fifth of a minute's points. */
const VIEW_CALLS = { paid: { ms: 3_600_000, limit: 500 }, any: { ms: 60_000, limit: 180 } };
const POLL_MS = 1000;

/** Rate-limits one installation's API calls. Bursts are allowed, because GitHub also counts per minute. */
export class Budget {
  readonly meter = new Meter();

  constructor(
    private readonly installation: number,
    private readonly writesPerMinute: number,
    readonly writes: WriteBudget,
    private readonly store: Store,
    private readonly now: () => Date,
  ) {}

  backgroundCall(): Promise<void> {
    return this.take(this.backgroundCalls());
  }

  /** Throws when badges and status pages have used up their budget. */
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

  /** A background job waits here before it starts, so that it does not block other jobs on its pull request. */
  async waitForBudget(job: Job, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // If Redis is unreachable, treat the budget as spent.
      if (await this.tryReserveJob(job).catch(() => false)) return;
      await sleep(POLL_MS);
    }
  }

  private async tryReserveJob({ kind }: Job): Promise<boolean> {
    const { pausedUntil } = this.meter;
    const isLow = [this.meter.quota, this.meter.graphqlQuota].some(
      (quota) => quota !== null && quota.remaining < quota.limit * RESERVE && quota.resetsAt >= this.now().getTime(),
    );
    if (isLow || pausedUntil > Date.now()) return false;
    if (!(await this.writes.hasRoom())) return false;
    // A resync's calls are counted one by one.
    return (await this.store.spend(this.backgroundCalls(), kind === "resync" ? 0 : CALLS_PER_JOB)) === 0;
  }

  private viewWindow(kind: keyof typeof VIEW_CALLS): Window {
    return { name: `${kind} views ${this.installation}`, ...VIEW_CALLS[kind] };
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
