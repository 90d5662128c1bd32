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
  /** GraphQL has an hourly limit of its own, counted in points. */
  graphqlQuota: Quota | null = null;
  /** After a rate limit, no call may be made before this time on the local clock. */
  pausedUntil = 0;
  private graphqlPausedUntil = 0;

  count(status: number, headers: unknown): void {
    if (status !== 304) this.spent += 1;
    const header = (name: string): number => Number(dig(headers, `x-ratelimit-${name}`));
    const quota = { limit: header("limit"), remaining: header("remaining"), resetsAt: header("reset") * 1000 };
    if (!Object.values(quota).every(Number.isFinite)) return;
    if (resourceOf(headers) === "core") this.quota = quota;
    if (resourceOf(headers) === "graphql") this.graphqlQuota = quota;
  }

  /** When only GraphQL's hourly points have run out, REST calls go on. */
  pause(ms: number, headers: unknown): void {
    const isOutOfPoints = resourceOf(headers) === "graphql" && dig(headers, "x-ratelimit-remaining") === "0";
    const field = isOutOfPoints ? "graphqlPausedUntil" : "pausedUntil";
    this[field] = Math.max(this[field], Date.now() + ms);
  }

  /** How many milliseconds a call must still wait. */
  pauseLeft(isGraphql: boolean): number {
    return Math.max(this.pausedUntil, isGraphql ? this.graphqlPausedUntil : 0) - Date.now();
  }
}

function resourceOf(headers: unknown): unknown {
  return dig(headers, "x-ratelimit-resource") ?? "core";
}
