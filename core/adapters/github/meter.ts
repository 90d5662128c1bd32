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
  /** Null until GitHub has said. Enterprise Server has no limit unless one is set. */
  quota: Quota | null = null;
  /** GitHub has asked for no call before this, by our own clock. */
  pausedUntil = 0;

  count(status: number, headers: unknown): void {
    if (status !== 304) this.spent += 1;
    const header = (name: string): number => Number(dig(headers, `x-ratelimit-${name}`));
    const quota = { limit: header("limit"), remaining: header("remaining"), resetsAt: header("reset") * 1000 };
    if (Object.values(quota).every(Number.isFinite)) this.quota = quota;
  }
}
