import { attempt, isRetryable } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import { once } from "../base/once.js";
import type { Job } from "../context/job.js";
import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { AppliedCommands } from "../gates/index.js";
import { indexBlockedCommits } from "../gates/review/blocked-commits.js";
import { inheritFindings, predecessorsOf } from "../gates/review/inherit-findings.js";
import { SourceRecorder } from "../gates/review/sources/recorder.js";
import { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import { repairLedger } from "../ledger/repair.js";
import { transact } from "../ledger/transact.js";
import { deleteRepeatedReplies, postAnswers } from "./answers.js";
import type { Conversation } from "./definition.js";
import { readPostedCommands } from "./posted-commands.js";
import type { Answer } from "./replies.js";
import type { PostedText } from "./review-texts.js";
import { headerOf, type PostedCommand, runCommand } from "./run-command.js";

/** Records the findings that a pull request inherits, then its new commands and what the finding sources have. */
export function applyCommands(pr: PullContext, forReview: boolean = true): Promise<AppliedCommands> {
  const { context, pull } = pr;
  // GitHub's comment count can be stale. A late waiver is harmless, but the review gate must not miss a finding.
  const comments = forReview || pull.commentCount > 0 ? pr.comments : async (): Promise<[]> => [];
  return runThreadCommands({ context, thread: pull.number, pr, comments }, forReview ? pr : null);
}

/** The outcome of one attempt to run a thread's commands. */
interface Batch {
  answers: Map<PostedText, Answer[]>;
  failure: Failure | null;
  /** The time of the latest `mayBlock` command that ran in this batch, and of the latest that could not run yet. */
  lastBlockingAt: { ran: string | null; waiting: string | null };
}

const emptyBatch = (): Batch => ({ answers: new Map(), failure: null, lastBlockingAt: { ran: null, waiting: null } });

/** Runs a thread's new commands in one ledger write. The findings that `reviewed` has from elsewhere join it. */
async function runThreadCommands(
  conversation: Conversation,
  reviewed: PullContext | null = null,
): Promise<AppliedCommands> {
  const { context, thread } = conversation;
  // Keep the jobs from every attempt: a write that succeeded looks like a conflict if its response was lost.
  const followUpJobs: Job[][] = [];
  const blockedCommits = new Set<string>();
  let lastBatch = emptyBatch();
  const ledger = await attempt(async () => {
    const commands = await readPostedCommands(conversation, reviewed);
    await repairIfAsked(commands, conversation);
    return transact(context.repo.ledger, async (draft) => {
      // Run the commands even if this fails, because one of them may waive the gate that is failing.
      const inherited = reviewed && !context.policyError && (await attempt(() => inheritFindings(reviewed, draft)));
      const sources = reviewed && new SourceRecorder(reviewed, draft);
      await sources?.read();
      lastBatch = await runInOrder(commands, conversation, draft, followUpJobs, sources);
      if (inherited instanceof Failure) lastBatch.failure = inherited;
      const indexed = reviewed ? await attempt(() => indexBlockedCommits(reviewed, draft)) : [];
      if (indexed instanceof Failure) lastBatch.failure ??= indexed;
      else for (const commit of indexed) blockedCommits.add(commit);
    });
  });
  for (const job of followUpJobs.flat()) context.enqueue(job);

  const ranAny = followUpJobs.length > 0;
  // Nothing was recorded, so do not react or reply as if it had been.
  if (ledger instanceof Failure) {
    const commands = { ranAny, answer: async (): Promise<void> => {} };
    const unrecordedAt = laterOf(lastBatch.lastBlockingAt.waiting, lastBatch.lastBlockingAt.ran);
    return { ledger: new Ledger(context.repo.ledger), failure: ledger, unrecordedAt, commands };
  }
  const answer = async (): Promise<void> => {
    if (lastBatch.answers.size > 0)
      await postAnswers(context, thread, await conversation.comments(), lastBatch.answers);
  };
  return {
    ledger,
    failure: lastBatch.failure,
    unrecordedAt: lastBatch.lastBlockingAt.waiting,
    blockedCommits: [...blockedCommits],
    commands: { ranAny, answer },
  };
}

export async function runIssueCommands(context: RepoContext, thread: number): Promise<void> {
  const comments = once(() => context.repo.threads.comments(thread));
  const { commands, failure } = await runThreadCommands({ context, thread, pr: null, comments });
  await commands.answer();
  // On an issue, the App and the Action cannot tell whether the other is at work. If both replied, the later one yields.
  if (context.writes.comments) await deleteRepeatedReplies(context, await context.repo.threads.comments(thread));
  for (const found of [context.policyError, failure]) if (found && isRetryable(found)) throw found;
}

async function runInOrder(
  commands: readonly PostedCommand[],
  conversation: Conversation,
  ledger: Ledger,
  followUpJobs: Job[][],
  sources: SourceRecorder | null,
): Promise<Batch> {
  const batch = emptyBatch();
  const addAnswer = ({ comment }: PostedCommand, answer: Answer): void =>
    void batch.answers.set(comment, [...(batch.answers.get(comment) ?? []), answer]);
  const awaitingRetry = new Set<PostedText>();
  for (const posted of commands) {
    await sources?.recordBefore(posted.comment.createdAt);
    batch.failure ??= sources?.failure ?? null;
    // A command may depend on an earlier one, and a refusal is permanent. So it waits while that one awaits a retry.
    const earlierFailure =
      batch.failure && isRetryable(batch.failure) && !posted.command.worksWhenBroken ? batch.failure : null;
    const result = earlierFailure ?? (await attempt(() => runCommand(posted, conversation, ledger)));
    const { mayBlock } = posted.command;
    if (mayBlock && (result instanceof Failure || result.jobs))
      batch.lastBlockingAt[result instanceof Failure ? "waiting" : "ran"] = posted.comment.createdAt;
    if (!(result instanceof Failure)) {
      if (result.answer) addAnswer(posted, result.answer);
      if (result.jobs) followUpJobs.push(result.jobs);
    } else if (isRetryable(result)) {
      batch.failure = result;
      awaitingRetry.add(posted.comment);
    } else {
      if (mayBlock) batch.failure ??= result;
      addAnswer(posted, {
        kind: "postponed",
        line: posted.line,
        why: [result.message, result.repair ?? []].flat().join("\n"),
      });
    }
  }
  // A comment gets only one reply, so hold it back until all of its commands have an answer.
  for (const comment of awaitingRetry) batch.answers.delete(comment);
  if (!sources) return batch;

  await sources.recordBefore();
  if (sources.addedAny) followUpJobs.push([]);
  const lastOf = (key: "ran" | "waiting"): string | null =>
    laterOf(batch.lastBlockingAt[key], sources.lastBlockingAt[key]);
  const lastBlockingAt = { ran: lastOf("ran"), waiting: lastOf("waiting") };
  return { ...batch, failure: batch.failure ?? sources.failure, lastBlockingAt };
}

function laterOf(a: string | null, b: string | null): string | null {
  return a && b ? (Date.parse(a) > Date.parse(b) ? a : b) : (a ?? b);
}

/** Runs `/teamgate repair` first, in its own write, because a damaged ledger cannot record any command. */
async function repairIfAsked(commands: readonly PostedCommand[], conversation: Conversation): Promise<void> {
  const { context, thread, pr } = conversation;
  for (const posted of commands) {
    const { command, comment } = posted;
    if (
      command.name !== "repair" ||
      comment.inReview ||
      comment.edited ||
      comment.acknowledged ||
      !context.writes.ledger
    )
      continue;
    const commenter = await posted.commenter();
    if (!commenter?.actor.owner) continue;
    const paths = [thread, ...(pr ? await predecessorsOf(pr) : [])].map(threadPath);
    const options = { paths, includeNewer: false, dryRun: false };
    await repairLedger(context.repo.ledger, options, headerOf(conversation, posted, commenter));
  }
}
