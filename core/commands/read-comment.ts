import { commandLines } from "./command-lines.js";
import { type Command, readCommand } from "./table.js";

const MAX_COMMANDS = 50;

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
  if (lines.length <= MAX_COMMANDS)
    return lines.map((line) => ({ line: line.line, command: readCommand(line, comment) }));
  const meant = lines.some(({ text }) => /^(review|finding)\b/i.test(text)) ? "review" : "";
  return [{ line: 1, command: { name: "invalid", meant, why: `a comment can hold at most ${MAX_COMMANDS} commands` } }];
}
