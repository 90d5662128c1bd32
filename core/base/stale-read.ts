import { Failure } from "./failure.js";

/** How long after a change GitHub's reads are expected to be able to miss it. */
export const LONGEST_LAG_MS = 60_000;

/** GitHub answered with a state older than one it is known to have. The job runs again soon, until `until`. */
export class StaleRead extends Failure {
  readonly until: number;

  /** `since` is when the missing change was made, in milliseconds on GitHub's clock. */
  constructor(
    missing: string,
    readonly since: number,
    longestLagMs: number = LONGEST_LAG_MS,
  ) {
    super("github", `GitHub's API does not show ${missing} yet`);
    this.until = since + longestLagMs;
  }
}
