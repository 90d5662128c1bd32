/** A prompt to look at something. No job carries state to judge: each reads it afresh. `force` writes even an unchanged result. */
export type Job = JobTarget & {
  /** A resync asked for it, on suspicion alone. It waits for fresh events, and for budget to spare. */
  background?: boolean;
};

type JobTarget =
  /** `before` is the head it has left, whose other pull requests may now fare better. */
  | { kind: "pull"; number: number; before?: string; force?: boolean }
  | { kind: "issue"; number: number }
  /** Whichever pull requests or merge-queue groups have this head. */
  | { kind: "head"; sha: string; force?: boolean }
  | { kind: "group"; branch: string; sha: string; force?: boolean }
  /** Results reported on a commit. `name` and `branches` only narrow the search. */
  | { kind: "suites"; sha: string; name?: string; branches?: string[] }
  /** The red-marker gate of every pull request that this branch's markers can stop. */
  | { kind: "branch"; branch: string }
  | { kind: "tracking" }
  /** Whether a push went round the gates. */
  | { kind: "audit"; branch: string; before: string; after: string; pusher?: string }
  | { kind: "push"; branch: string; before: string; after: string }
  /** Whether the policy is still the one that the last resync saw. */
  | { kind: "policy" }
  | { kind: "resync" };

/** Within a repository, jobs of one lane must not overlap. */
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
    default:
      return job.kind;
  }
}

/** Work that nobody is waiting on in particular, and that may be long. It yields to everything else. */
export function isBulk({ kind }: Job): boolean {
  return kind === "branch" || kind === "resync";
}
