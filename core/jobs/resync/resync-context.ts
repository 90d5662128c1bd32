import { digestOf } from "../../base/digest.js";
import { attemptOrRetry, Failure } from "../../base/failure.js";
import type { Job } from "../../context/job.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { Survey } from "../../ports/activity.js";

/** What the parts of one resync share. */
export interface ResyncContext {
  context: RepoContext;
  fingerprints: Fingerprints;
  ledger: Ledger;
  /** When GitHub answered the survey's first page. */
  startedAt: number;
  survey: Survey;
  /** Enqueues a job with lower priority than webhook events. */
  enqueueInBackground(job: Job): void;
}

/** What a resync counts as recent. The hourly schedule may run late or be skipped. */
export const RECENT_MS = 3 * 3_600_000;

/** How each thing looked at the last resync, and how it looks now. */
export class Fingerprints {
  readonly now: Record<string, string> = {};

  constructor(readonly before: Readonly<Record<string, string>>) {}

  /** Records a state and returns whether it changed. A new key counts as changed. */
  changed(key: string, state: unknown): boolean {
    this.now[key] = digestOf(state).slice(0, 16);
    return this.now[key] !== this.before[key];
  }
}

/** Null for a ledger that is deleted or damaged. */
export async function unlessDamaged<T>(read: () => Promise<T>): Promise<T | null> {
  const found = await attemptOrRetry(read);
  return found instanceof Failure ? null : found;
}
