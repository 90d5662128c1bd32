import { nearest } from "../base/documents/explain.js";
import { Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import { withoutQuotedMail } from "../policy/mail-reply.js";
import type { Command } from "./definition.js";
import { type CommandLine, commandLines } from "./parsing/command-lines.js";
import { countTitleKeys, type ParsedComment } from "./parsing/findings.js";
import { Words } from "./parsing/words.js";
import { COMMENT_COMMANDS } from "./table.js";

const MAX_COMMANDS = 50;
/**
 * GitHub documents a limit of 65,536 but accepts four times that. Every job parses the thread again, so cap the work.
 */
const MAX_CHARACTERS = 100_000;

export interface ParsedCommand {
  /** Counted from 1. */
  line: number;
  command: Command;
}

/** A cheap test that spares most comments from being parsed. */
export function mentionsTeamgate(comment: string): boolean {
  return /\/teamgate/i.test(comment);
}

export function readComment(posted: string): ParsedCommand[] {
  const comment = withoutQuotedMail(posted);
  const lines = commandLines(comment);
  if (lines.length === 0 || (lines.length <= MAX_COMMANDS && comment.length <= MAX_CHARACTERS))
    return lines.map((line) => ({ line: line.line, command: readCommand(line, { text: comment, lines }) }));
  const meant = lines.some(({ text }) => /^(review|finding)\b/i.test(text)) ? "review" : "";
  const why = `A comment can hold at most ${MAX_COMMANDS} commands and ${MAX_CHARACTERS} characters. Split this one into several.`;
  return [{ line: 1, command: invalidCommand(meant, why) }];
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
    return invalidCommand(typed, `${error.message}\nUsage: /teamgate ${definition.usage}`);
  }
}

/** A command that is refused when it runs. `name` is the command that was meant, or empty if that is unknown. */
export function invalidCommand(name: string, why: string): Command {
  const { mayBlock = false, worksWhenBroken = false } = COMMENT_COMMANDS.find((known) => known.name === name) ?? {};
  return { name, mayBlock, worksWhenBroken, args: { why }, run: () => Promise.reject(new Refusal(why)) };
}
