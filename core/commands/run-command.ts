import { attempt, Failure, Refusal } from "../base/failure.js";
import { LONGEST_LAG_MS, StaleRead } from "../base/stale-read.js";
import { clipped } from "../base/strings.js";
import type { Job } from "../context/job.js";
import { type EventHeader, FORMAT } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import { type Commenter, NOT_THAT_SEAT } from "../policy/commenter.js";
import { WITHHELD } from "../policy/redact.js";
import type { Answer } from "./answers.js";
import type { CommandContext, Conversation, ReadOnlyCommand, RecordedCommand } from "./definition.js";
import { FULL_HASH } from "./parsing/words.js";
import { isByOpener, type PostedCommand, sourcePrefixOf } from "./posted-commands.js";

export function headerOf({ pr }: Conversation, { comment, source }: PostedCommand, { actor }: Commenter): EventHeader {
  return { v: FORMAT, at: comment.createdAt, actor, commit: pr?.pull.head.sha ?? null, source };
}

interface CommandResult {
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
  return isByOpener(comment, conversation) || (await commenter()) ? response : IGNORED;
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
  const { name } = command;
  try {
    const { events = [], jobs = [] } = await command.run(commandContext);
    if (events.length === 0) events.push({ ...header, type: "command.accepted", command: name });
    await ledger.add(threadPath(thread), ...events);
    return { refusal: null, jobs };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await requireSameHead(commandContext);
    // If the comment has forbidden text, drop the error's quotations: a fragment may not match the pattern.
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
