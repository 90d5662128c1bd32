import type { Failure } from "../base/failure.js";
import type { Policy } from "../policy/policy.js";
import type { Repository } from "../ports/repository.js";
import type { ResyncState } from "../ports/resync-state.js";
import type { Rulesets } from "../ports/rulesets.js";
import type { UnrecordedFailures } from "../ports/unrecorded-failures.js";
import type { Verdict } from "../verdict/verdict.js";
import type { Job } from "./job.js";
import type { KnownChange } from "./known-change.js";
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
  /** Tells a long-running host that the repository has a policy, so that later jobs can start their reads early. */
  onPolicyFound?(found: PolicyFound): void;
  /** A cache between jobs. Only a long-running host has one. */
  memory?: ResyncState;
  /** Failing suites whose marker could not be written yet. Only a host that raises markers has one. */
  backlog?: UnrecordedFailures;
  /** Only the App has these, as a workflow's token cannot write them. */
  rulesets?: Rulesets;
  /** Called with each valid policy that a job reads. */
  onPolicy?(policy: Policy): void;
  /** The id of a comment that this process posted itself, so its author's access needs no check. */
  ownCommentId?: number;
}

export interface PolicyFound {
  defaultBranch: string;
  /** If false, the suites are the required checks. */
  listsSuites: boolean;
}

export interface Judgement {
  /** Null for a merge-queue group or a push. */
  pull: number | null;
  commit: string;
  verdicts: Verdict[];
  /** A failure worth retrying. The verdicts already reflect it. */
  fault: Failure | null;
}

export function readOnly(host: Omit<Host, "writes" | "enqueue">): Host {
  return { ...host, ...withWrites(host.repo, NO_WRITES), enqueue: () => {} };
}
