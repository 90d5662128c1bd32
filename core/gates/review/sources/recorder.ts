import { attempt } from "../../../base/attempt.js";
import { Failure } from "../../../base/failure.js";
import type { PullContext } from "../../../context/pull-context.js";
import type { Ledger } from "../../../ledger/ledger.js";
import { threadPath } from "../../../ledger/paths.js";
import { entryEvents } from "./entry-events.js";
import { readSources } from "./index.js";
import type { SourceEntry } from "./source.js";

/**
 * Adds what the finding sources have to one ledger write. The caller runs commands in between, in order of time, so
 * that a waiver never covers a finding that came after it.
 */
export class SourceRecorder {
  /** Set if a source could not be read, or an entry could not be recorded. */
  failure: Failure | null = null;
  /** Whether anything was added to the write. */
  addedAny = false;
  /** The time of the latest blocking finding that was added, and of the latest that may be missing. */
  readonly lastBlockingAt: { ran: string | null; waiting: string | null } = { ran: null, waiting: null };
  private pending: SourceEntry[] = [];

  constructor(
    private readonly pr: PullContext,
    private readonly ledger: Ledger,
  ) {}

  async read(): Promise<void> {
    const { pull } = this.pr;
    const entries = await attempt(async () => readSources(this.pr, await this.ledger.thread(pull.number)));
    if (!(entries instanceof Failure)) {
      this.pending = entries;
      return;
    }
    this.failure = entries;
    // A finding of any age may be unread. A read can fail for good, so a waiver given since the last activity counts.
    this.lastBlockingAt.waiting = pull.updatedAt;
  }

  /** Records the entries from before this time, or without a time, all that are left. */
  async recordBefore(time?: string): Promise<void> {
    const isDue = ({ at }: SourceEntry): boolean => time === undefined || Date.parse(at) < Date.parse(time);
    const due = this.pending.filter(isDue);
    this.pending = this.pending.filter((entry) => !isDue(entry));
    for (const entry of due) {
      // An entry may depend on an earlier one, so nothing is recorded after a failure.
      this.failure ??= this.pr.context.policyError ?? (await attempt(() => this.record(entry))) ?? null;
      if (entry.kind === "finding" && entry.input.severity === "blocking")
        this.lastBlockingAt[this.failure ? "waiting" : "ran"] = entry.at;
    }
  }

  private async record(entry: SourceEntry): Promise<undefined> {
    const { number } = this.pr.pull;
    const events = await entryEvents(entry, this.pr, await this.ledger.thread(number));
    await this.ledger.add(threadPath(number), ...events);
    this.addedAny ||= events.length > 0;
  }
}
