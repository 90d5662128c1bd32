import { attempt, isRetryable } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import { once, onceEach } from "../base/once.js";
import type { Job } from "../context/job.js";
import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { AppliedCommands } from "../gates/index.js";
import { inheritFindings, predecessorsOf } from "../gates/review/inherit-findings.js";
import { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import { repairLedger } from "../ledger/repair.js";
import { foldThread, type ThreadRecord } from "../ledger/thread-record.js";
import { transact } from "../ledger/transact.js";
import { type Commenter, hasAccess, type Role } from "../policy/commenter.js";
import type { Comment } from "../ports/threads.js";
import { postAnswers } from "./answers.js";
import type { Conversation } from "./definition.js";
import { mentionsTeamgate, readComment } from "./read-comment.js";
import type { Answer } from "./replies.js";
import { headerOf, identifyCommenter, type PostedCommand, runCommand, sourcePrefixOf } from "./run-command.js";

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export function applyCommands(pr: PullContext, forReview: boolean = true): Promise<AppliedCommands> {
  const { context, pull } = pr;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || pull.commentCount > 0 ? pr.comments : async (): Promise<[]> => [];
  const inherit = (draft: Ledger): Promise<void> => inheritFindings(pr, draft);
  return runThreadCommands(
    { context, thread: pull.number, pr, comments },
    forReview && !context.policyError ? inherit : undefined,
  );
}

interface Batch {
  answers: Map<Comment, Answer[]>;
  failure: Failure | null;
  /** When the last command that may hold a finding was given: of those that ran in this pass, and those that wait. */
  lastBlockingAt: { ran: string | null; waiting: string | null };
}

const emptyBatch = (): Batch => ({ answers: new Map(), failure: null, lastBlockingAt: { ran: null, waiting: null } });

/** Runs the commands not yet run, in one write. `prepare` may add to that write first. */
async function runThreadCommands(
  conversation: Conversation,
  prepare?: (ledger: Ledger) => Promise<void>,
): Promise<AppliedCommands> {
  const { context, thread } = conversation;
  // Those of every attempt count: a write whose answer was lost can look like a lost race.
  const followUpJobs: Job[][] = [];
  let lastBatch = emptyBatch();
  const ledger = await attempt(async () => {
    const commands = await readPostedCommands(conversation);
    await repairIfAsked(commands, conversation);
    return transact(context.repo.ledger, async (draft) => {
      // Whatever fails here, the commands go on: one of them may be the waiver.
      const prepared = await attempt(async () => prepare?.(draft));
      lastBatch = await runInOrder(commands, conversation, draft, followUpJobs);
      if (prepared instanceof Failure) lastBatch.failure = prepared;
    });
  });
  for (const job of followUpJobs.flat()) context.enqueue(job);

  const ranAny = followUpJobs.length > 0;
  // After a write that failed, nothing may be acknowledged.
  if (ledger instanceof Failure) {
    const commands = { ranAny, answer: async (): Promise<void> => {} };
    const unrecordedAt = lastBatch.lastBlockingAt.waiting ?? lastBatch.lastBlockingAt.ran;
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
    commands: { ranAny, answer },
  };
}

export async function runIssueCommands(context: RepoContext, thread: number): Promise<void> {
  const comments = once(() => context.repo.threads.comments(thread));
  const { commands, failure } = await runThreadCommands({ context, thread, pr: null, comments });
  await commands.answer();
  for (const found of [context.policyError, failure]) if (found && isRetryable(found)) throw found;
}

async function runInOrder(
  commands: readonly PostedCommand[],
  conversation: Conversation,
  ledger: Ledger,
  followUpJobs: Job[][],
): Promise<Batch> {
  const batch = emptyBatch();
  const addAnswer = ({ comment }: PostedCommand, answer: Answer): void =>
    void batch.answers.set(comment, [...(batch.answers.get(comment) ?? []), answer]);
  const awaitingRetry = new Set<Comment>();
  for (const posted of commands) {
    // A command may rest on the one before it, and its refusal would be final. So it waits for the retry too.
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
  // A comment gets one reply, which has to be whole.
  for (const comment of awaitingRetry) batch.answers.delete(comment);
  return batch;
}

/** Comes first and apart, as nothing can be recorded, not even that it ran, until the ledger is whole. */
async function repairIfAsked(commands: readonly PostedCommand[], conversation: Conversation): Promise<void> {
  const { context, thread, pr } = conversation;
  for (const posted of commands) {
    const { command, comment } = posted;
    if (command.name !== "repair" || comment.edited || comment.acknowledged || !context.writes.ledger) continue;
    const commenter = await posted.commenter();
    if (!commenter?.actor.owner) continue;
    const paths = [thread, ...(pr ? await predecessorsOf(pr) : [])].map(threadPath);
    const options = { paths, includeNewer: false, dryRun: false };
    await repairLedger(context.repo.ledger, options, headerOf(conversation, posted, commenter));
  }
}

/** Past this, asking who wrote a comment is cheaper than parsing what an outsider may have crafted. */
const LONG_COMMENT = 8192;

/** Every command in a conversation, oldest first. They are read from it, so a lost webhook loses none. */
async function readPostedCommands(conversation: Conversation): Promise<PostedCommand[]> {
  const { context } = conversation;
  // Who may do what is not known while GitHub withholds the policy.
  if (context.policyError && isRetryable(context.policyError)) return [];
  const roleOf = onceEach((login: string) => context.repo.roleOf(login));
  const accessOf = async ({ id, account: { login } }: Comment): Promise<Role | null> => {
    const role = id === context.ownCommentId ? "write" : await roleOf(login);
    return hasAccess(login, role, context.policy.settings) ? role : null;
  };

  const commands: PostedCommand[] = [];
  for (const comment of (await conversation.comments()).filter(({ body }) => mentionsTeamgate(body))) {
    if (comment.body.length > LONG_COMMENT && !(await accessOf(comment))) continue;
    const commenter = async (record: ThreadRecord = foldThread([])): Promise<Commenter | null> => {
      const role = await accessOf(comment);
      return role && identifyCommenter(conversation, comment, role, record);
    };
    for (const parsed of readComment(comment.body))
      commands.push({ ...parsed, comment, commenter, source: `${sourcePrefixOf(comment)}${parsed.line}` });
  }
  return commands;
}
