import { digestOf } from "../base/digest.js";
import { dig } from "../base/documents/conform.js";
import { nearest } from "../base/documents/explain.js";
import { Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import { linesOf } from "../policy/lines.js";
import { withoutQuotedMail } from "../policy/mail-reply.js";
import type { Command, Effects, RecordedCommand } from "./definition.js";
import { askToResend } from "./named-commit.js";
import { type CommandLine, commandLines } from "./parsing/command-lines.js";
import { countTitleKeys, type ParsedComment } from "./parsing/findings.js";
import { ShortHash, Words } from "./parsing/words.js";
import { COMMENT_COMMANDS } from "./table.js";

const MAX_COMMANDS = 50;
/** GitHub documents a limit of 65,536 but accepts four times that, and every job parses the thread again. */
const MAX_CHARACTERS = 100_000;

export interface ParsedCommand {
  /** Counted from 1. */
  line: number;
  /** Tells it from the other commands of its text. The ledger stores it. */
  key: number | string;
  command: Command;
}

export function readComment(posted: string): ParsedCommand[] {
  const comment = withoutQuotedMail(posted);
  const lines = commandLines(comment);
  if (lines.length === 0 || (lines.length <= MAX_COMMANDS && comment.length <= MAX_CHARACTERS))
    return lines.map((line) => ({
      line: line.line,
      key: line.line,
      command: readCommand(line, { text: comment, lines }),
    }));
  const meant = lines.some(({ text }) => /^(review|finding)\b/i.test(text)) ? "review" : "";
  const why = `A comment can hold at most ${MAX_COMMANDS} commands and ${MAX_CHARACTERS} characters. Split this one into several.`;
  return [{ line: 1, key: 1, command: invalidCommand(meant, why) }];
}

/** In a review's body or an inline comment a finding is read as one, and any other command is refused. */
export function readReviewText(text: string): ParsedCommand[] {
  const lines = linesOf(text.replace(/\r\n?/g, "\n"));
  return readComment(text).map(({ line, command }) => ({
    line,
    // The key goes by the line's text, so that an edit neither repeats nor hides a command.
    key: digestOf(lines[line - 1] ?? ""),
    command: command.name === "finding" ? command : refusedInReview(command),
  }));
}

function refusedInReview(command: Command): Command {
  const inputs = dig(command, "args", "inputs");
  // A refused `review` makes the gate wait until it is sent again, which a review without findings need not.
  const isCleanReview = Array.isArray(inputs) && inputs.length === 0;
  return invalidCommand(
    isCleanReview ? "" : command.name,
    "Only /teamgate finding works in a review or an inline comment. Post this as a comment on the Conversation tab.",
  );
}

function readCommand(line: CommandLine, comment: ParsedComment): Command {
  const words = new Words(line.text);
  const typed = words.maybe(/./)?.toLowerCase() ?? "help";
  const definition = COMMENT_COMMANDS.find(({ name }) => name === typed);
  if (!definition) {
    // Findings under a misspelt command count as a refused review, so that the review gate waits for them.
    const meant = line.fences.some(({ content }) => countTitleKeys(content) > 0) ? "review" : "";
    const names = COMMENT_COMMANDS.map(({ name }) => name);
    return invalidCommand(meant, `There is no command "${clipped(typed, 40)}"${nearest(typed, names)}`);
  }
  try {
    return definition.read(words, line, comment);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const invalid = invalidCommand(typed, `${error.message}\nUsage: /teamgate ${definition.usage}`);
    return error instanceof ShortHash ? withLineToPaste(invalid, error) : invalid;
  }
}

/** Only a hash that starts the head is completed. With any other, its writer may not have seen the latest push. */
function withLineToPaste(invalid: RecordedCommand, { typed, before, after }: ShortHash): RecordedCommand {
  return {
    ...invalid,
    run(commandContext): Promise<Effects> {
      const head = commandContext.pr?.pull.head.sha;
      if (!head?.startsWith(typed)) return invalid.run(commandContext);
      // Redact before adding to the line: a pattern may match only at its start.
      return Promise.reject(askToResend(`${before}${head} ${commandContext.context.redact(after)}`.trimEnd()));
    },
  };
}

/** A command that is refused when it runs. `name` is the command that was meant, or empty if that is unknown. */
function invalidCommand(name: string, why: string): RecordedCommand {
  const { mayBlock = false, worksWhenBroken = false } = COMMENT_COMMANDS.find((known) => known.name === name) ?? {};
  return { name, mayBlock, worksWhenBroken, args: { why }, run: () => Promise.reject(new Refusal(why)) };
}
