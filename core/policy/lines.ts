import { stripVTControlCharacters } from "node:util";

/** Line 1 is at index 0. Trailing white space, a CR included, never counts. */
export function linesOf(text: string): string[] {
  return text.split("\n").map((line) => line.trimEnd());
}

/** Lines as they look: without indentation, colour codes, or characters that show as a space or as nothing. */
export function linesAsSeen(line: string): string[] {
  return stripVTControlCharacters(line)
    .split("\r")
    .map((part) =>
      part
        .replace(/\p{Cf}/gu, "")
        .replace(/\s+/g, " ")
        .trim(),
    );
}

/** The index at which the paragraph that ends at `last` begins. */
export function paragraphStart(lines: readonly string[], last: number): number {
  let start = last;
  while (start > 0 && lines[start - 1] !== "") start -= 1;
  return start;
}

export function subjectOf(message: string): string {
  const end = message.indexOf("\n");
  return (end < 0 ? message : message.slice(0, end)).trimEnd();
}
