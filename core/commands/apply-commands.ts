import { attempt, Failure, isRetryable } from "../base/failure.js";
import { unique } from "../base/lists.js";
import { once } from "../base/once.js";
import { latestOf } from "../base/times.js";
import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { AppliedCommands } from "../gates/index.js";
import { predecessorsOf } from "../gates/review/inherit-findings.js";
import { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import { repairLedger } from "../ledger/repair.js";
import { transact } from "../ledger/transact.js";
import { deleteRepeatedReplies, postAnswers } from "./answers.js";
import { Batch } from "./batch.js";
import type { Conversation } from "./definition.js";
import { type PostedCommand, readPostedCommands } from "./posted-commands.js";
import { headerOf } from "./run-command.js";

/** Records the findings that a pull request inherits, then its new commands and what the finding sources have. */
export function applyCommands(pr: PullContext, forReview: boolean = true): Promise<AppliedCommands> {
  const { context, pull } = pr;
  // GitHub's comment count can be stale. A late waiver is harmless, but the review gate must not miss a finding.
  const comments = forReview || pull.commentCount > 0 ? pr.comments : async (): Promise<[]> => [];
  return runThreadCommands({ context, thread: pull.number, pr, comments }, forReview ? pr : null);
}

export async function runIssueCommands(context: RepoContext, thread: number): Promise<void> {
  const comments = once(() => context.repo.threads.comments(thread));
  const { commands, failure } = await runThreadCommands({ context, thread, pr: null, comments }, null);
  await commands.answer();
  // On an issue, the App and the Action cannot tell whether the other is at work. If both replied, the later one yields.
  if (context.writes.comments) await deleteRepeatedReplies(context, await context.repo.threads.comments(thread));
  if (failure && isRetryable(failure)) throw failure;
}

/** Runs a thread's new commands in one ledger write. The findings that `reviewed` has from elsewhere join it. */
async function runThreadCommands(conversation: Conversation, reviewed: PullContext | null): Promise<AppliedCommands> {
  const { context } = conversation;
  // Keep the jobs from every attempt: a write that succeeded looks like a conflict if its response was lost.
  const attempts: Batch[] = [];
  const ledger = await attempt(async () => {
    const commands = await readPostedCommands(conversation, reviewed);
    await repairIfAsked(commands, conversation);
    return transact(context.repo.ledger, async (draft) => {
      const batch = new Batch(conversation, draft);
      attempts.push(batch);
      await (reviewed ? batch.runWithFindings(commands, reviewed) : batch.run(commands));
    });
  });
  for (const job of attempts.flatMap(({ jobs }) => jobs)) context.enqueue(job);

  const ranAny = attempts.some((batch) => batch.ranAny);
  const { answers = new Map(), failure = null, blockingAdded = [], blockingLeft = [] } = attempts.at(-1) ?? {};
  // Nothing was recorded, so do not react or reply as if it had been.
  if (ledger instanceof Failure) {
    const commands = { ranAny, answer: async (): Promise<void> => {} };
    // If no command was even read, a finding may be as new as the last activity.
    const unrecordedAt =
      reviewed && attempts.length === 0 ? reviewed.pull.updatedAt : latestOf([...blockingAdded, ...blockingLeft]);
    return { ledger: new Ledger(context.repo.ledger), failure: ledger, unrecordedAt, commands };
  }
  return {
    ledger,
    failure,
    unrecordedAt: latestOf(blockingLeft),
    blockedCommits: unique(attempts.flatMap(({ blockedCommits }) => blockedCommits)),
    commands: { ranAny, answer: () => postAnswers(conversation, answers) },
  };
}

/** Runs `/teamgate repair` first, in its own write, because a damaged ledger cannot record any command. */
async function repairIfAsked(commands: readonly PostedCommand[], conversation: Conversation): Promise<void> {
  const { context, thread, pr } = conversation;
  if (!context.writes.ledger) return;
  for (const posted of commands) {
    const { command, comment } = posted;
    if (command.name !== "repair" || comment.inReview || comment.edited || comment.acknowledged) continue;
    const commenter = await posted.commenter();
    if (!commenter?.actor.owner) continue;
    const paths = [thread, ...(pr ? await predecessorsOf(pr) : [])].map(threadPath);
    const options = { paths, includeNewer: false, dryRun: false };
    await repairLedger(context.repo.ledger, options, headerOf(conversation, posted, commenter));
  }
}
