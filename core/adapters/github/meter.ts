import { dig } from "../../base/documents/conform.js";

export interface Quota {
  limit: number;
  remaining: number;
  /** In milliseconds, on GitHub's clock. */
  resetsAt: number;
}

/** One token's use of the hourly limit. */
export class Meter {
  /** Calls that GitHub charged for. */
  spent = 0;
  /** Null until a response has rate-limit headers. Enterprise Server has no limit by default. */
  quota: Quota | null = null;
  /** After a rate limit, no call may be made before this time on the local clock. */
  pausedUntil = 0;

  count(status: number, headers: unknown): void {
    if (status !== 304) this.spent += 1;
    const header = (name: string): number => Number(dig(headers, `x-ratelimit-${name}`));
    const quota = { limit: header("limit"), remaining: header("remaining"), resetsAt: header("reset") * 1000 };
    if (Object.values(quota).every(Number.isFinite)) this.quota = quota;
  }
}
