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
import { deliver } from "./answers.js";
import type { Conversation } from "./definition.js";
import { mentionsTeamgate, readComment } from "./read-comment.js";
import type { Answer } from "./replies.js";
import { commenterIn, type GivenCommand, headerOf, sourcesOf, takeCommand } from "./run-command.js";

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export function applyCommands(pr: PullContext, forReview: boolean = true): Promise<AppliedCommands> {
  const { context, pull } = pr;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || pull.commentCount > 0 ? pr.comments : async (): Promise<[]> => [];
  const inherit = (draft: Ledger): Promise<void> => inheritFindings(pr, draft);
  return runCommands(
    { context, thread: pull.number, pr, comments },
    forReview && !context.policyError ? inherit : undefined,
  );
}

interface Pass {
  answers: Map<Comment, Answer[]>;
  failure: Failure | null;
  /** When the last command that may hold a finding was given: of those that ran in this pass, and those that wait. */
  blockAt: { ran: string | null; waiting: string | null };
}

const newPass = (): Pass => ({ answers: new Map(), failure: null, blockAt: { ran: null, waiting: null } });

/** Runs the commands not yet run, in one write. `prepare` may add to that write first. */
async function runCommands(
  conversation: Conversation,
  prepare?: (ledger: Ledger) => Promise<void>,
): Promise<AppliedCommands> {
  const { context, thread } = conversation;
  // Those of every attempt count: a write whose answer was lost can look like a lost race.
  const followUps: Job[][] = [];
  let last = newPass();
  const ledger = await attempt(async () => {
    const given = await givenCommands(conversation);
    await repairIfAsked(given, conversation);
    return transact(context.repo.ledger, async (draft) => {
      // Whatever fails here, the commands go on: one of them may be the waiver.
      const prepared = await attempt(async () => prepare?.(draft));
      last = await takeAll(given, conversation, draft, followUps);
      if (prepared instanceof Failure) last.failure = prepared;
    });
  });
  for (const job of followUps.flat()) context.enqueue(job);

  const ranAny = followUps.length > 0;
  // After a write that failed, nothing may be acknowledged.
  if (ledger instanceof Failure) {
    const commands = { ranAny, answer: async (): Promise<void> => {} };
    const unrecordedAt = last.blockAt.waiting ?? last.blockAt.ran;
    return { ledger: new Ledger(context.repo.ledger), failure: ledger, unrecordedAt, commands };
  }
  const answer = async (): Promise<void> => {
    if (last.answers.size > 0) await deliver(context, thread, await conversation.comments(), last.answers);
  };
  return { ledger, failure: last.failure, unrecordedAt: last.blockAt.waiting, commands: { ranAny, answer } };
}

export async function runIssueCommands(context: RepoContext, thread: number): Promise<void> {
  const comments = once(() => context.repo.threads.comments(thread));
  const { commands, failure } = await runCommands({ context, thread, pr: null, comments });
  await commands.answer();
  for (const found of [context.policyError, failure]) if (found && isRetryable(found)) throw found;
}

async function takeAll(
  given: readonly GivenCommand[],
  conversation: Conversation,
  ledger: Ledger,
  followUps: Job[][],
): Promise<Pass> {
  const pass = newPass();
  const note = ({ comment }: GivenCommand, answer: Answer): void =>
    void pass.answers.set(comment, [...(pass.answers.get(comment) ?? []), answer]);
  const unfinished = new Set<Comment>();
  for (const one of given) {
    // A command may rest on the one before it, and its refusal would be final. So it waits for the retry too.
    const waits = pass.failure && isRetryable(pass.failure) && !one.command.worksWhenBroken ? pass.failure : null;
    const taken = waits ?? (await attempt(() => takeCommand(one, conversation, ledger)));
    const { mayBlock } = one.command;
    if (mayBlock && (taken instanceof Failure || taken.jobs))
      pass.blockAt[taken instanceof Failure ? "waiting" : "ran"] = one.comment.createdAt;
    if (!(taken instanceof Failure)) {
      if (taken.answer) note(one, taken.answer);
      if (taken.jobs) followUps.push(taken.jobs);
    } else if (isRetryable(taken)) {
      pass.failure = taken;
      unfinished.add(one.comment);
    } else {
      if (mayBlock) pass.failure ??= taken;
      note(one, { kind: "postponed", line: one.line, why: [taken.message, taken.repair ?? []].flat().join("\n") });
    }
  }
  // A comment gets one reply, which has to be whole.
  for (const comment of unfinished) pass.answers.delete(comment);
  return pass;
}

/** Comes first and apart, as nothing can be recorded, not even that it ran, until the ledger is whole. */
async function repairIfAsked(given: readonly GivenCommand[], conversation: Conversation): Promise<void> {
  const { context, thread, pr } = conversation;
  for (const one of given) {
    const { command, comment } = one;
    if (command.name !== "repair" || comment.edited || comment.acknowledged || !context.writes.ledger) continue;
    const commenter = await one.commenter();
    if (!commenter?.actor.owner) continue;
    const paths = [thread, ...(pr ? await predecessorsOf(pr) : [])].map(threadPath);
    const order = { paths, includeNewer: false, dryRun: false };
    await repairLedger(context.repo.ledger, order, headerOf(conversation, one, commenter));
  }
}

/** Past this, asking who wrote a comment is cheaper than parsing what an outsider may have crafted. */
const LONG_COMMENT = 8192;

/** Every command in a conversation, oldest first. They are read from it, so a lost webhook loses none. */
async function givenCommands(conversation: Conversation): Promise<GivenCommand[]> {
  const { context } = conversation;
  // Who may do what is not known while GitHub withholds the policy.
  if (context.policyError && isRetryable(context.policyError)) return [];
  const roleOf = onceEach((login: string) => context.repo.roleOf(login));
  const accessOf = async ({ id, account: { login } }: Comment): Promise<Role | null> => {
    const role = id === context.ownCommentId ? "write" : await roleOf(login);
    return hasAccess(login, role, context.policy.settings) ? role : null;
  };

  const given: GivenCommand[] = [];
  for (const comment of (await conversation.comments()).filter(({ body }) => mentionsTeamgate(body))) {
    if (comment.body.length > LONG_COMMENT && !(await accessOf(comment))) continue;
    const commenter = async (record: ThreadRecord = foldThread([])): Promise<Commenter | null> => {
      const role = await accessOf(comment);
      return role && commenterIn(conversation, comment, role, record);
    };
    for (const typed of readComment(comment.body))
      given.push({ ...typed, comment, commenter, source: `${sourcesOf(comment)}${typed.line}` });
  }
  return given;
}
