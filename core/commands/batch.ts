import { attempt, Failure, isRetryable } from "../base/failure.js";
import { compareTimes } from "../base/times.js";
import type { Job } from "../context/job.js";
import type { PullContext } from "../context/pull-context.js";
import { indexBlockedCommits } from "../gates/review/blocked-commits.js";
import { inheritFindings } from "../gates/review/inherit-findings.js";
import { readSources, recordEntry } from "../gates/review/sources/index.js";
import type { SourceEntry } from "../gates/review/sources/source.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Answer } from "./answers.js";
import type { Conversation } from "./definition.js";
import type { PostedCommand, PostedText } from "./posted-commands.js";
import { runCommand } from "./run-command.js";

/** One attempt to add a thread's new commands and findings to a draft of the ledger, and what came of it. */
export class Batch {
  readonly answers = new Map<PostedText, Answer[]>();
  readonly jobs: Job[] = [];
  ranAny = false;
  /** Set if something that may hold a finding could not be added. */
  failure: Failure | null = null;
  /** When each thing that may block was posted: those that were added, and those that could not be. */
  readonly blockingAdded: string[] = [];
  readonly blockingLeft: string[] = [];
  /** The commits that have gained a blocking finding. */
  blockedCommits: string[] = [];

  private readonly awaitingRetry = new Set<PostedText>();
  private entryFailure: Failure | null = null;

  constructor(
    private readonly conversation: Conversation,
    private readonly ledger: Ledger,
  ) {}

  async run(commands: readonly PostedCommand[]): Promise<void> {
    for (const posted of commands) await this.addCommand(posted);
  }

  /** Also adds the findings that the pull request inherits, and what the finding sources have. */
  async runWithFindings(commands: readonly PostedCommand[], pr: PullContext): Promise<void> {
    // Run the commands even if this fails, because one of them may waive the gate that is failing.
    const inherited = pr.context.policyError ? null : await attempt(() => inheritFindings(pr, this.ledger));

    // Commands and entries go in order of time, so that a waiver never covers a finding that came after it.
    const steps = [
      ...commands.map((posted) => ({ at: posted.comment.createdAt, add: () => this.addCommand(posted) })),
      ...(await this.readEntries(pr)).map((entry) => ({ at: entry.at, add: () => this.addEntry(entry, pr) })),
    ];
    for (const { add } of steps.sort((a, b) => compareTimes(a.at, b.at))) await add();
    if (inherited instanceof Failure) this.failure = inherited;

    const indexed = await attempt(() => indexBlockedCommits(pr, this.ledger));
    if (indexed instanceof Failure) this.failure ??= indexed;
    else this.blockedCommits = indexed;
  }

  private async readEntries(pr: PullContext): Promise<SourceEntry[]> {
    const entries = await attempt(async () => readSources(pr, await this.ledger.thread(pr.pull.number)));
    if (!(entries instanceof Failure)) return entries;
    this.failure = entries;
    // A finding of any age may be unread. A read can fail for good, so a waiver given since the last activity counts.
    this.blockingLeft.push(pr.pull.updatedAt);
    return [];
  }

  private async addEntry(entry: SourceEntry, pr: PullContext): Promise<void> {
    // An entry may depend on an earlier one, so none is added after a failure.
    const added =
      this.entryFailure ?? pr.context.policyError ?? (await attempt(() => recordEntry(entry, pr, this.ledger)));
    if (added instanceof Failure) this.entryFailure = added;
    else this.ranAny ||= added;
    this.failure ??= this.entryFailure;
    if (entry.kind === "finding" && entry.input.severity === "blocking")
      (this.entryFailure ? this.blockingLeft : this.blockingAdded).push(entry.at);
  }

  private async addCommand(posted: PostedCommand): Promise<void> {
    const { command, comment } = posted;
    // A command may depend on an earlier one, and a refusal is permanent. So it waits while that one awaits a retry.
    if (this.failure && isRetryable(this.failure) && !command.worksWhenBroken) return this.putOff(posted, this.failure);
    const result = await attempt(() => runCommand(posted, this.conversation, this.ledger));
    if (result instanceof Failure) return this.putOff(posted, result);

    if (result.answer) this.answer(comment, result.answer);
    if (!result.jobs) return;
    this.ranAny = true;
    this.jobs.push(...result.jobs);
    if (command.mayBlock) this.blockingAdded.push(comment.createdAt);
  }

  private putOff({ command, comment, line }: PostedCommand, failure: Failure): void {
    if (command.mayBlock) this.blockingLeft.push(comment.createdAt);
    if (isRetryable(failure)) {
      this.failure = failure;
      // A comment gets only one reply, so hold it back until all of its commands have an answer.
      this.awaitingRetry.add(comment);
      this.answers.delete(comment);
      return;
    }
    if (command.mayBlock) this.failure ??= failure;
    const why = failure.repair ? `${failure.message}\n${failure.repair}` : failure.message;
    this.answer(comment, { kind: "postponed", line, why });
  }

  private answer(comment: PostedText, answer: Answer): void {
    if (!this.awaitingRetry.has(comment)) this.answers.set(comment, [...(this.answers.get(comment) ?? []), answer]);
  }
}
