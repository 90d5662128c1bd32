import { attempt } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import type { Job } from "../context/job.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Conversation } from "./command-context.js";
import { type GivenCommand, headerOf, sourcesOf } from "./given-commands.js";
import type { Answer } from "./replies.js";
import { type Recorded, runCommand } from "./run-command.js";

export interface Taken {
  /** Null for silence. */
  answer: Answer | null;
  /** What should follow. Null unless the command ran just now. */
  jobs: Job[] | null;
}

const IGNORED: Taken = { answer: null, jobs: null };

/** Runs a command, unless it ran before or may not. Throws a `Failure` for one that has to wait. */
export function takeCommand(given: GivenCommand, conversation: Conversation, ledger: Ledger): Promise<Taken> {
  const { command } = given;
  return command.name === "recheck" || command.name === "help"
    ? takeQuery(given, conversation)
    : takeRecorded(command, given, conversation, ledger);
}

/** These two leave no record. The reaction, or the reply, is what says that they ran. */
async function takeQuery({ command, comment, commenter }: GivenCommand, { pr }: Conversation): Promise<Taken> {
  if (comment.edited || (command.name === "recheck" && comment.acknowledged)) return IGNORED;
  if (comment.account.login !== pr?.pull.opener.login && !(await commenter())) return IGNORED;
  if (command.name === "help") return { answer: { kind: "help" }, jobs: null };
  // The job that reads a pull request's commands judges it afresh anyway.
  return { answer: { kind: "done" }, jobs: pr ? [] : [{ kind: "resync" }] };
}

async function takeRecorded(
  command: Recorded,
  given: GivenCommand,
  conversation: Conversation,
  ledger: Ledger,
): Promise<Taken> {
  const { context, thread } = conversation;
  const { comment, line, source } = given;
  const answerOf = (why: string | null): Answer => (why === null ? { kind: "done" } : { kind: "refused", line, why });
  const record = await attempt(() => ledger.thread(thread));
  if (record instanceof Failure) {
    if (comment.acknowledged || comment.edited || !(await given.commenter())) return IGNORED;
    throw record;
  }
  const earlier = record.outcomes.get(source);
  if (earlier !== undefined) return { answer: answerOf(earlier), jobs: null };

  // An edit can move a command that has run to another line.
  if (comment.edited && [...record.outcomes.keys()].some((ran) => ran.startsWith(sourcesOf(comment)))) return IGNORED;
  const commenter = await given.commenter(record);
  if (!commenter) return IGNORED;
  if (comment.edited) return { answer: answerOf("the comment was edited, so it holds no command"), jobs: null };
  if (context.policyError && !isWayOut(given)) throw context.policyError;

  const commandContext = {
    ...conversation,
    ledger,
    header: headerOf(conversation, given, commenter),
    whyUnidentified: commenter.whyUnidentified,
  };
  const { refusal, jobs } = await runCommand(command, commandContext, comment.body);
  return { answer: answerOf(refusal), jobs };
}

/** These work while nothing else does. */
export function isWayOut(given: GivenCommand): boolean {
  return ["waive", "repair", "recheck", "help"].includes(meantBy(given));
}

export function meantBy({ command }: GivenCommand): string {
  return command.name === "invalid" ? command.meant : command.name;
}
