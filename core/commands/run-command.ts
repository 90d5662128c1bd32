import { attempt, isRetryable } from "../base/attempt.js";
import { Failure, Refusal } from "../base/failure.js";
import { LONGEST_LAG_MS, StaleRead } from "../base/stale-read.js";
import { clipped } from "../base/strings.js";
import type { Job } from "../context/job.js";
import { isOpenerShared } from "../context/rules/authors.js";
import { type EventHeader, FORMAT } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import type { ThreadRecord } from "../ledger/thread-record.js";
import { isSameAccount } from "../policy/actor.js";
import { type Commenter, commenterOf, NOT_THAT_SEAT, type Role } from "../policy/commenter.js";
import { WITHHELD } from "../policy/redact.js";
import type { Comment } from "../ports/threads.js";
import type { CommandContext, Conversation, ReadOnlyCommand, RecordedCommand } from "./definition.js";
import { FULL_HASH } from "./parsing/words.js";
import type { ParsedCommand } from "./read-comment.js";
import type { Answer } from "./replies.js";
import type { PostedText } from "./review-texts.js";

export interface PostedCommand extends ParsedCommand {
  comment: PostedText;
  /** The command's id in the ledger, which keeps it from running twice. */
  source: string;
  /**
   * Who wrote it, or null for an account without access. This costs an API call, so ask only for a new command.
   * Omit `record` if the ledger cannot be read.
   */
  commenter(record?: ThreadRecord): Promise<Commenter | null>;
}

/** The prefix shared by the `source` of every command in a comment. */
export function sourcePrefixOf({ id }: Comment): string {
  return `comment:${id}:`;
}

export function headerOf({ pr }: Conversation, { comment, source }: PostedCommand, { actor }: Commenter): EventHeader {
  return { v: FORMAT, at: comment.createdAt, actor, commit: pr?.pull.head.sha ?? null, source };
}

export interface CommandResult {
  /** Null if the command gets no reaction and no reply. */
  answer: Answer | null;
  /** Jobs to enqueue. Null if the command did not run in this call. */
  jobs: Job[] | null;
}

const IGNORED: CommandResult = { answer: null, jobs: null };

/** Runs a command, unless it already ran or its writer lacks access. Throws a `Failure` if it must be tried later. */
export function runCommand(posted: PostedCommand, conversation: Conversation, ledger: Ledger): Promise<CommandResult> {
  const { command } = posted;
  return "respond" in command
    ? runReadOnly(command, posted, conversation)
    : runOnce(command, posted, conversation, ledger);
}

async function runReadOnly(
  command: ReadOnlyCommand,
  { comment, commenter }: PostedCommand,
  conversation: Conversation,
): Promise<CommandResult> {
  const response = command.respond(conversation);
  if (comment.edited || (response.answer.kind === "done" && comment.acknowledged)) return IGNORED;
  const isOpener = conversation.pr !== null && isSameAccount(comment.account, conversation.pr.pull.opener);
  return isOpener || (await commenter()) ? response : IGNORED;
}

async function runOnce(
  command: RecordedCommand,
  posted: PostedCommand,
  conversation: Conversation,
  ledger: Ledger,
): Promise<CommandResult> {
  const { context, thread } = conversation;
  const { comment, line, source } = posted;
  const answerOf = (why: string | null): Answer => (why === null ? { kind: "done" } : { kind: "refused", line, why });
  const record = await attempt(() => ledger.thread(thread));
  if (record instanceof Failure) {
    if (comment.edited || !(await posted.commenter())) return IGNORED;
    if (comment.acknowledged && (await context.repo.threads.hasAcknowledged(comment.id))) return IGNORED;
    throw record;
  }
  const earlier = record.outcomes.get(source);
  if (earlier !== undefined) return { answer: answerOf(earlier), jobs: null };

  // Editing can move a command that already ran to another line, where it would look new.
  if (comment.edited && [...record.outcomes.keys()].some((ran) => ran.startsWith(sourcePrefixOf(comment))))
    return IGNORED;
  const commenter = await posted.commenter(record);
  if (!commenter) return IGNORED;
  if (comment.edited)
    return { answer: answerOf("The comment was edited, and commands in edited comments do not run."), jobs: null };
  if (context.policyError && !command.worksWhenBroken) throw context.policyError;

  const commandContext = {
    ...conversation,
    ledger,
    header: headerOf(conversation, posted, commenter),
    whyUnidentified: commenter.whyUnidentified,
    inReview: comment.inReview ?? null,
  };
  const { refusal, jobs } = await runAndRecord(command, commandContext, comment.body);
  // It had not run before, so any reaction is somebody else's, and Teamgate's own is still to be added.
  comment.acknowledged = false;
  return { answer: answerOf(refusal), jobs };
}

/** Refusals are cut to this length, because a parser's error can quote the whole comment. */
const MAX_REFUSAL_LENGTH = 4000;

/** Records the command's events, or its refusal, in the thread's ledger file. Either way it never runs again. */
async function runAndRecord(
  command: RecordedCommand,
  commandContext: CommandContext,
  comment: string,
): Promise<{ refusal: string | null; jobs: Job[] }> {
  const { context, ledger, header, thread, pr } = commandContext;
  try {
    const { events = [], jobs = [] } = await command.run(commandContext);
    await ledger.add(threadPath(thread), ...events);
    if (events.length === 0)
      await ledger.add(threadPath(thread), { ...header, type: "command.accepted", command: command.name });
    return { refusal: null, jobs };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await requireSameHead(commandContext);
    const { name } = command;
    // If the comment has forbidden text, drop quotations from the error: a fragment may not match the
    // redaction pattern.
    const unquoted = context.redact(comment) === comment ? error.message : error.message.replace(/"[^\n]*"/g, WITHHELD);
    const head = pr && unquoted.includes(FULL_HASH) ? `\nThe head is ${pr.pull.head.sha}` : "";
    const why = clipped(context.redact(unquoted), MAX_REFUSAL_LENGTH) + head;
    // An account that signs as another account's seat can never resend that review, so the gate does not wait for it.
    const holds_review = name === "review" && pr !== null && commandContext.whyUnidentified !== NOT_THAT_SEAT;
    await ledger.add(threadPath(thread), { ...header, type: "command.refused", command: name, why, holds_review });
    return { refusal: why, jobs: [] };
  }
}

/** A command may name a newer head than the one that was read. Retry then, because a refusal is permanent. */
async function requireSameHead({ context, thread, pr, header }: CommandContext): Promise<void> {
  if (!pr) return;
  const { head, state, updatedAt } = pr.pull;
  if ((await context.repo.pulls.get(thread))?.head.sha !== head.sha)
    throw new Failure("github", "the head moved while the comments were being read");

  const postedAt = Date.parse(header.at);
  if (state !== "open" || postedAt + LONGEST_LAG_MS <= context.now().getTime()) return;
  const tip = head.isFork ? null : await context.tipOf(head.branch);
  if (Date.parse(updatedAt) < postedAt || (tip && tip !== head.sha)) throw new StaleRead("the latest push", postedAt);
}

export async function identifyCommenter(
  { context, pr }: Conversation,
  { account, body }: Comment,
  role: Role,
  record: ThreadRecord,
): Promise<Commenter> {
  const commenter = (openedByAgent: boolean): Commenter =>
    commenterOf({ account, role, text: body, openedByAgent }, context.policy);
  if (!pr || !isSameAccount(pr.pull.opener, account)) return commenter(false);
  const authors = await attempt(() => pr.authors(record));
  if (!(authors instanceof Failure)) return commenter(isOpenerShared(authors));
  // The commits could not be listed, so assume that an agent shares this account.
  // If that would refuse the command and the error is retryable, retry instead: a refusal is permanent.
  const cautious = commenter(true);
  if (cautious.whyUnidentified && isRetryable(authors)) throw authors;
  return cautious;
}
