import { attempt, isRetryable } from "../base/attempt.js";
import { Failure, Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import type { Job } from "../context/job.js";
import { isOpenerShared } from "../context/rules/authors.js";
import { type EventHeader, FORMAT } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import type { ThreadRecord } from "../ledger/thread-record.js";
import { type Commenter, commenterOf, type Role } from "../policy/commenter.js";
import { WITHHELD } from "../policy/redact.js";
import type { Comment } from "../ports/threads.js";
import type { CommandContext, Conversation, ReadOnlyCommand, RecordedCommand } from "./definition.js";
import type { ParsedCommand } from "./read-comment.js";
import type { Answer } from "./replies.js";

export interface PostedCommand extends ParsedCommand {
  comment: Comment;
  /** Names it in the ledger, so that it runs once. */
  source: string;
  /**
   * Null for an account without access. It costs a call, so it is asked only for a command not yet run.
   * `record` is left out where the ledger cannot be read.
   */
  commenter(record?: ThreadRecord): Promise<Commenter | null>;
}

/** What the source of each command in a comment starts with. */
export function sourcePrefixOf({ id }: Comment): string {
  return `comment:${id}:`;
}

export function headerOf({ pr }: Conversation, { comment, source }: PostedCommand, { actor }: Commenter): EventHeader {
  return { v: FORMAT, at: comment.createdAt, actor, commit: pr?.pull.head.sha ?? null, source };
}

export interface CommandResult {
  /** Null for silence. */
  answer: Answer | null;
  /** What should follow. Null unless the command ran just now. */
  jobs: Job[] | null;
}

const IGNORED: CommandResult = { answer: null, jobs: null };

/** Runs a command, unless it ran before or may not. Throws a `Failure` for one that has to wait. */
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
  const isOpener = comment.account.login === conversation.pr?.pull.opener.login;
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
    if (comment.acknowledged || comment.edited || !(await posted.commenter())) return IGNORED;
    throw record;
  }
  const earlier = record.outcomes.get(source);
  if (earlier !== undefined) return { answer: answerOf(earlier), jobs: null };

  // An edit can move a command that has run to another line.
  if (comment.edited && [...record.outcomes.keys()].some((ran) => ran.startsWith(sourcePrefixOf(comment))))
    return IGNORED;
  const commenter = await posted.commenter(record);
  if (!commenter) return IGNORED;
  if (comment.edited) return { answer: answerOf("the comment was edited, so it holds no command"), jobs: null };
  if (context.policyError && !command.worksWhenBroken) throw context.policyError;

  const commandContext = {
    ...conversation,
    ledger,
    header: headerOf(conversation, posted, commenter),
    whyUnidentified: commenter.whyUnidentified,
  };
  const { refusal, jobs } = await runAndRecord(command, commandContext, comment.body);
  return { answer: answerOf(refusal), jobs };
}

/** A parser's message can quote the whole comment. */
const MAX_REFUSAL_LENGTH = 4000;

/** Adds what the command does, or its refusal, to the thread's file. Either way it never runs again. */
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
    // A quoted fragment of a forbidden line may be too short for its pattern to know it.
    const unquoted = context.redact(comment) === comment ? error.message : error.message.replace(/"[^\n]*"/g, WITHHELD);
    const [why, holds_review] = [
      clipped(context.redact(unquoted), MAX_REFUSAL_LENGTH),
      name === "review" && pr !== null,
    ];
    await ledger.add(threadPath(thread), { ...header, type: "command.refused", command: name, why, holds_review });
    return { refusal: why, jobs: [] };
  }
}

/** The comments are read after the pull request, so one may be about a head that this job never saw. */
async function requireSameHead({ context, thread, pr }: CommandContext): Promise<void> {
  if (pr && (await context.repo.pulls.get(thread))?.head.sha !== pr.pull.head.sha)
    throw new Failure("github", "the head moved while the comments were being read");
}

export async function identifyCommenter(
  { context, pr }: Conversation,
  { account, body }: Comment,
  role: Role,
  record: ThreadRecord,
): Promise<Commenter> {
  const commenter = (openedByAgent: boolean): Commenter =>
    commenterOf({ account, role, text: body, openedByAgent }, context.policy);
  if (pr?.pull.opener.login !== account.login) return commenter(false);
  const authors = await attempt(() => pr.authors(record));
  if (!(authors instanceof Failure)) return commenter(isOpenerShared(authors));
  // Where the commits cannot be listed, a seat may have signed them. A refusal is final, so it waits if that could pass.
  const cautious = commenter(true);
  if (cautious.whyUnidentified && isRetryable(authors)) throw authors;
  return cautious;
}
