/**
 * A request to check something. A job only names its target, and reads the current state when it runs. `force` posts
 * the result even if it has not changed.
 */
export type Job = JobTarget & {
  /** Enqueued by a resync, not by an event. It runs after events' jobs, and only with API budget to spare. */
  background?: boolean;
  /** Delayed by seconds, because one of its reads was out of date. */
  awaitsRead?: boolean;
};

export type JobOf<K extends Job["kind"]> = Extract<Job, { kind: K }>;

type JobTarget =
  /**
   * `before` is the previous head. Other pull requests with that head are checked again, as they may now pass.
   * `listedAt` is the update time that a resync saw in the list. An older read is not judged.
   * `surveyed` is a digest of what it saw, which goes into the stamp.
   */
  | { kind: "pull"; number: number; before?: string; listedAt?: number; surveyed?: string; force?: boolean }
  | { kind: "issue"; number: number }
  /** Checks a pull request, or those with this head, only if the repository has `reviewers`. */
  | { kind: "review-bots"; target: { number: number } | { sha: string } }
  /** Whichever pull requests or merge-queue groups have this head. */
  | { kind: "head"; sha: string; force?: boolean }
  | { kind: "group"; branch: string; sha: string; force?: boolean }
  /** Results reported on a commit. `name` and `branches` only narrow the search. */
  | { kind: "suites"; sha: string; name?: string; branches?: string[] }
  /** The red-marker gate of every pull request that this branch's markers can stop. */
  | { kind: "branch"; branch: string }
  /** The pull requests into a branch that was force-pushed. */
  | { kind: "base"; branch: string }
  | { kind: "tracking" }
  /** Clears the freezes whose time is over, and enqueues itself for the next one's end. */
  | { kind: "end-freezes" }
  /** Makes the rulesets of `red-freeze: ruleset` agree with the markers. */
  | { kind: "rulesets" }
  /** The re-runs that markers wait for. */
  | { kind: "retry" }
  /** Admits this pull request, or any recent one, if it is an exact revert of suspects. */
  | { kind: "reverts"; number?: number }
  /** The issues of the suites under `watch`. `sha` is a commit with a new result. */
  | { kind: "watch"; sha?: string }
  /** The notices that are due about a pull request, or else about markers and flaky jobs. */
  | { kind: "notify"; number?: number }
  /** Checks whether a push bypassed the gates. `at` is the time of the push. */
  | { kind: "audit"; branch: string; before: string; after: string; pusher?: string; at?: number }
  | { kind: "push"; branch: string; before: string; after: string }
  /** Checks whether the policy has changed since the last resync. */
  | { kind: "policy" }
  | { kind: "resync" };

/** Within a repository, jobs with the same key must not run at the same time. */
export function concurrencyKeyOf(job: Job): string {
  switch (job.kind) {
    case "pull":
    case "issue":
      return `thread ${job.number}`;
    case "head":
    case "group":
      return `${job.kind} ${job.sha}`;
    case "branch":
    case "audit":
    case "push":
      return `${job.kind} ${job.branch}`;
    // A `suites` job switches a ruleset on before it records the marker. This one would switch it off in between.
    case "rulesets":
      return "suites";
    default:
      return job.kind;
  }
}

/** Jobs that may take long and that nobody is waiting for. They have the lowest priority. */
export function isBulk(job: Job): boolean {
  return ["branch", "resync", "retry", "watch", "notify"].includes(job.kind) || (job.kind === "reverts" && !job.number);
}
