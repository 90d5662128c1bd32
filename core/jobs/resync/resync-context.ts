import type { Job } from "../../context/job.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { PullSummary } from "../../ports/pulls.js";
import type { Fingerprints } from "./fingerprints.js";

/** What the parts of one resync share. */
export interface ResyncContext {
  context: RepoContext;
  fingerprints: Fingerprints;
  ledger: Ledger;
  /** Taken before any activity was read. */
  startedAt: number;
  /** The open pull requests, the last changed first. */
  open(): Promise<PullSummary[]>;
  /** Enqueues a job with lower priority than webhook events. */
  enqueueInBackground(job: Job): void;
}

/** What counts as recent without saved state. The hourly schedule may run late or be skipped. */
export const RECENT_MS = 3 * 3_600_000;
