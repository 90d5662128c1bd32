import type { Failure } from "../base/failure.js";
import type { Policy } from "../policy/policy.js";
import type { RepoInfo, Repository } from "../ports/repository.js";
import type { ResyncState } from "../ports/resync-state.js";
import type { Rulesets } from "../ports/rulesets.js";
import type { UnrecordedFailures } from "../ports/unrecorded-failures.js";
import type { Judged } from "../verdict/verdicts-report.js";
import type { Job } from "./job.js";
import { NO_WRITES, type Writes, withWrites } from "./writes.js";

/** What the App, the Action and the CLI each provide to the jobs in core. */
export interface Host {
  repo: Repository;
  /** Already enforced on `repo` by `withWrites`. Check it only to skip the reads for a write that would be dropped. */
  writes: Writes;
  now(): Date;
  /** Enqueues another job, to run now or no earlier than `at`. */
  enqueue(job: Job, at?: Date): void;
  /** What recent events reported. A read that lacks one of these is out of date. */
  knownChanges?: readonly KnownChange[];
  /** Called with the policy that a job has read, or with null if there is none. */
  onPolicy?(policy: Policy | null, about: RepoInfo): void;
  /** What the last resync saw. Only a long-running host keeps it. */
  resyncState?: ResyncState;
  /** Failing suites whose marker could not be written yet. Only a host that raises markers keeps them. */
  unrecordedFailures?: UnrecordedFailures;
  /** Only the App has these, as a workflow's token cannot write them. */
  rulesets?: Rulesets;
  /** The id of a comment that this process posted itself, so its author's access needs no check. */
  ownCommentId?: number;
}

/**
 * A change that GitHub has reported. It is never judged. It only shows that a read which lacks it is out of date. `at`
 * is when it was made, in milliseconds on GitHub's clock.
 */
export type KnownChange = Changed & { at: number };

type Changed =
  /** `state` is from `pullStateOf`. `before` is the head that a push replaced. */
  | { kind: "pull"; number: number; state?: string; before?: string }
  /** It was posted or edited. `isOwn` marks a comment that Teamgate posted. */
  | { kind: "comment" | "inline comment"; number: number; id: number; isOwn?: boolean }
  /** `text` is a digest of the body, for an edit. */
  | { kind: "review"; number: number; id: number; dismissed: boolean; text?: string }
  /** The branch moved on from `before`, which is null for a new branch. */
  | { kind: "push"; branch: string; before: string | null }
  /** A result was reported on a commit. `branch` is set for a run that failed on a push to it. */
  | { kind: "status" | "check run" | "workflow run"; sha: string; id: number; attempt?: number; branch?: string };

export interface Judgement extends Judged {
  /** A failure worth retrying. The verdicts already reflect it. */
  fault: Failure | null;
}

export function readOnly(host: Omit<Host, "writes" | "enqueue">): Host {
  return { ...host, ...withWrites(host.repo, NO_WRITES), enqueue: () => {} };
}
