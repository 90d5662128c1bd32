import { Refusal } from "../base/failure.js";
import type { Job } from "../context/job.js";
import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { EventHeader, LedgerEvent } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Comment } from "../ports/threads.js";
import type { CommandLine } from "./parsing/command-lines.js";
import type { ParsedComment } from "./parsing/findings.js";
import type { Words } from "./parsing/words.js";

/** The conversation of a pull request or an issue. */
export interface Conversation {
  context: RepoContext;
  thread: number;
  /** Null on an issue. */
  pr: PullContext | null;
  comments(): Promise<Comment[]>;
}

/** What a command's `run` receives. `header` says who gave the command, and when. */
export interface CommandContext extends Conversation {
  ledger: Ledger;
  header: EventHeader;
  /** Why the commenter could not be identified as a seat or a person, or null if they were. */
  whyUnidentified: string | null;
  inReview: PlaceInReview | null;
}

/** Where a command stands, if it is in a review's body or an inline comment. */
export interface PlaceInReview {
  key: string;
  url: string;
  path: string | null;
  line: number | null;
}

export const ANYONE = "anyone with write access";

/** What a command did. */
export interface Effects {
  /** Events for the thread's ledger file. With none, `command.accepted` is recorded, so that it runs only once. */
  events?: LedgerEvent[];
  /** Jobs to enqueue after the ledger write. */
  jobs?: Job[];
}

interface CommandFlags {
  name: string;
  /** Whether it can add or reopen a finding. If so, the review gate cannot pass until the command is recorded. */
  mayBlock: boolean;
  /** Whether it still runs when the policy is invalid, or an earlier command is waiting for a retry. */
  worksWhenBroken: boolean;
}

/** `usage`, `does` and `who` are shown by `/teamgate help` and in the manual. `run` enforces `who`. */
interface CommandInfo extends CommandFlags {
  usage: string;
  does: string;
  who: string;
}

/** A command that changes nothing. It has no arguments and is not recorded: the reaction or reply shows that it ran. */
export interface ReadOnlyCommand extends CommandInfo {
  respond(conversation: Conversation): { answer: { kind: "done" | "help" }; jobs: Job[] | null };
}

/** A parsed command whose result, or refusal, is recorded in the ledger. */
export interface RecordedCommand extends CommandFlags {
  args: unknown;
  run(commandContext: CommandContext): Promise<Effects>;
}

export type Command = ReadOnlyCommand | RecordedCommand;

export interface CommandDefinition extends CommandInfo {
  read(words: Words, line: CommandLine, comment: ParsedComment): Command;
}

/** Both `parse` and `run` throw `Refusal` to reject the command with a reply. */
export function defineCommand<Args>(
  definition: CommandInfo & {
    parse(words: Words, line: CommandLine, comment: ParsedComment): Args;
    run(args: Args, commandContext: CommandContext): Promise<Effects>;
  },
): CommandDefinition {
  const { parse, run, ...description } = definition;
  return {
    ...description,
    read: (words, line, comment) => {
      const args = parse(words, line, comment);
      return { ...description, args, run: (commandContext) => run(args, commandContext) };
    },
  };
}

export function defineReadOnlyCommand(
  own: Pick<ReadOnlyCommand, "name" | "usage" | "does" | "respond">,
): CommandDefinition {
  const who = `${ANYONE}, or whoever opened the pull request`;
  const command = { ...own, who, mayBlock: false, worksWhenBroken: true };
  return { ...command, read: () => command };
}

export function requirePull({ pr }: Conversation): PullContext {
  if (!pr) throw new Refusal("This command does not work on an issue. Post it on the pull request.");
  return pr;
}
