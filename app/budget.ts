import { setTimeout as sleep } from "node:timers/promises";
import type { WriteKind } from "../core/adapters/github/client.js";
import { Meter } from "../core/adapters/github/meter.js";
import { Failure } from "../core/base/failure.js";
import { WritePostponed } from "../core/base/write-postponed.js";
import type { Job } from "../core/context/job.js";
import type { Options } from "./options.js";
import type { Store } from "./store.js";

const [MINUTE_MS, HOUR_MS, POLL_MS] = [60_000, 3_600_000, 1000];

type Kind = Exclude<WriteKind, "free">;
type Writer = "event" | "bulk";

/** How full a limit may be for each kind of write to go ahead. A bulk job leaves some room for webhook events. */
const SHARES: Record<Writer, Record<Kind, number>> = {
  event: { block: 1, result: 0.85, note: 0.7 },
  bulk: { block: 0.9, result: 0.75, note: 0.7 },
};
/** Each event's job in the queue may need a block and part of a ledger commit, so that much is kept free for it. */
const KEPT_PER_EVENT = 1.25;
/** However long the queue is, this much of the limit stays open to every kind. */
const SMALLEST_SHARE = 0.1;
/** Running a job again costs reads, so it waits at least this long for a limit to free more than one write. */
const SHORTEST_DELAY_MS = { minute: 5000, hour: 300_000 };

/** How many of GitHub's 900 points a minute background jobs may use. Grows if the write limit is raised. */
const BACKGROUND_CALLS = { perMinute: 400, perWrite: 5 };
const CALLS_PER_JOB = 10;
/** The fraction of the hourly limit that background jobs leave unused. */
const RESERVE = 0.2;
/** Limits for badges and status pages: a tenth of the smallest hourly limit, and a fifth of a minute's points. */
const VIEW_CALLS = { paidPerHour: 500, perMinute: 180 };

/** Rate-limits one installation's API calls. Bursts are allowed, because GitHub also counts per minute. */
export class Budget {
  readonly meter = new Meter();

  constructor(
    private readonly installation: number,
    private readonly limits: Options,
    private readonly store: Store,
    private readonly now: () => Date,
    /** How many jobs for webhook events are waiting or running. */
    private readonly queuedEvents: () => number,
  ) {}

  /**
   * Blocks go first, then other results, then notes. A block waits for its turn, and only for the minute's limit:
   * GitHub says whether the hour's is really reached.
   */
  async takeWrite(kind: WriteKind, writer: Writer): Promise<void> {
    if (kind === "free") return;
    const { writesPerMinute, writesPerHour } = this.limits;
    const hourWait =
      kind === "block" ? 0 : await this.spend("hourly writes", HOUR_MS, writesPerHour * SHARES[writer][kind], 0);
    if (hourWait > 0) throw new WritePostponed(Math.max(hourWait, SHORTEST_DELAY_MS.hour));

    // A bulk job would have to read every pull request again, so it waits for a result's turn too.
    const giveUpAt =
      kind === "block" ? Infinity : Date.now() + (writer === "bulk" && kind === "result" ? MINUTE_MS : 0);
    // A few of a red branch's blocks each minute go out however many events are queued.
    const goesFirst =
      writer === "bulk" &&
      kind === "block" &&
      (await this.spend("first blocks", MINUTE_MS, writesPerMinute * SMALLEST_SHARE, 1)) === 0;
    for (;;) {
      const wait = await this.spendWrites(kind, goesFirst ? "event" : writer, 1);
      if (wait === 0) break;
      if (Date.now() >= giveUpAt) throw new WritePostponed(Math.max(wait, SHORTEST_DELAY_MS.minute));
      await sleep(Math.min(wait, POLL_MS));
    }
    await this.spend("hourly writes", HOUR_MS, Number.MAX_SAFE_INTEGER, 1);
  }

  async takeBackgroundCall(): Promise<void> {
    for (let wait = await this.spendInBackground(1); wait > 0; wait = await this.spendInBackground(1))
      await sleep(wait);
  }

  /** Throws when badges and status pages have used up their budget. */
  async takeViewCall(): Promise<void> {
    const isSpent =
      this.meter.pausedUntil > Date.now() ||
      (await this.spend("paid views", HOUR_MS, VIEW_CALLS.paidPerHour, 0)) > 0 ||
      (await this.spend("any views", MINUTE_MS, VIEW_CALLS.perMinute, 1)) > 0;
    if (isSpent) throw new Failure("github", "views have used their share of the API budget");
  }

  noteViewAnswer(status: number): void {
    if (status !== 304) this.spend("paid views", HOUR_MS, VIEW_CALLS.paidPerHour, 1).catch(() => {});
  }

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
    // This minute must have room for the least urgent kind of write.
    if ((await this.spendWrites("note", "bulk", 0)) > 0) return false;
    // A resync's calls are counted one by one.
    return (await this.spendInBackground(kind === "resync" ? 0 : CALLS_PER_JOB)) === 0;
  }

  private spendWrites(kind: Kind, writer: Writer, cost: number): Promise<number> {
    const { writesPerMinute } = this.limits;
    const kept = kind === "block" && writer === "event" ? 0 : KEPT_PER_EVENT * this.queuedEvents();
    const limit = Math.max(writesPerMinute * SHARES[writer][kind] - kept, writesPerMinute * SMALLEST_SHARE);
    return this.spend("writes", MINUTE_MS, limit, cost);
  }

  private spendInBackground(cost: number): Promise<number> {
    const limit = Math.max(BACKGROUND_CALLS.perMinute, BACKGROUND_CALLS.perWrite * this.limits.writesPerMinute);
    return this.spend("background", MINUTE_MS, limit, cost);
  }

  private spend(name: string, ms: number, limit: number, cost: number): Promise<number> {
    return this.store.spend({ name: `${name} ${this.installation}`, ms, limit: Math.ceil(limit) }, cost);
  }
}
