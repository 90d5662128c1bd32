import { commandLines } from "./parsing/command-lines.js";
import { type Command, readCommand } from "./table.js";

const MAX_COMMANDS = 50;
/** GitHub says that a comment holds 65,536, but takes four times that. Every job reads the thread again. */
const MAX_CHARACTERS = 100_000;

export interface TypedCommand {
  /** Counted from 1. */
  line: number;
  command: Command;
}

/** False for nearly every comment, which then needs no parsing. */
export function mentionsTeamgate(comment: string): boolean {
  return /\/teamgate/i.test(comment);
}

export function readComment(comment: string): TypedCommand[] {
  const lines = commandLines(comment);
  if (lines.length === 0 || (lines.length <= MAX_COMMANDS && comment.length <= MAX_CHARACTERS))
    return lines.map((line) => ({ line: line.line, command: readCommand(line, { text: comment, lines }) }));
  const meant = lines.some(({ text }) => /^(review|finding)\b/i.test(text)) ? "review" : "";
  const why = `a comment can hold at most ${MAX_COMMANDS} commands, in ${MAX_CHARACTERS} characters`;
  return [{ line: 1, command: { name: "invalid", meant, why } }];
}
