import { digestOf } from "../../base/digest.js";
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

/** What counts as recent without saved state. The hourly schedule may run late or be skipped. */
export const RECENT_MS = 3 * 3_600_000;

/** How each thing looked at the last resync, and how it looks now. */
export class Fingerprints {
  readonly now: Record<string, string> = {};

  constructor(readonly before: Readonly<Record<string, string>>) {}

  /** Records a value and returns the one from the last resync. */
  swap(key: string, value: string): string | undefined {
    this.now[key] = value;
    return this.before[key];
  }

  /** Records a state and returns whether it changed. A new key counts as changed. */
  changed(key: string, state: unknown): boolean {
    const fingerprint = digestOf(state).slice(0, 16);
    return this.swap(key, fingerprint) !== fingerprint;
  }
}
