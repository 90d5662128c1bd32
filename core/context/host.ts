import type { Failure } from "../base/failure.js";
import type { Repository } from "../ports/repository.js";
import type { ResyncState } from "../ports/resync-state.js";
import type { UnrecordedFailures } from "../ports/unrecorded-failures.js";
import type { Verdict } from "../verdict/verdict.js";
import type { Job } from "./job.js";
import { NO_WRITES, type Writes, withWrites } from "./writes.js";

/** What the App, the Action and the CLI each give the flows. */
export interface Host {
  repo: Repository;
  /** `withWrites` has applied these to `repo`. A flow looks here only to spare reads whose write would be dropped. */
  writes: Writes;
  now(): Date;
  /** Asks for another job, at once or not before `at`. */
  enqueue(job: Job, at?: Date): void;
  /** Only a host that outlives its jobs has one. */
  memory?: ResyncState;
  /** Only a host that raises markers has one. */
  backlog?: UnrecordedFailures;
  /** A comment that this very process posted, which needs no other proof of access. */
  ownCommentId?: number;
}

export interface Judgement {
  /** Null for a merge-queue group or a push. */
  pull: number | null;
  commit: string;
  verdicts: Verdict[];
  /** Something failed that could work on another try. The verdicts already allow for it. */
  fault: Failure | null;
}

export function readOnly(host: Omit<Host, "writes" | "enqueue">): Host {
  return { ...host, ...withWrites(host.repo, NO_WRITES), enqueue: () => {} };
}
