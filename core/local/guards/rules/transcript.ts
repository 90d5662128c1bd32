import { structuredPatch } from "diff";
import type { Example } from "./examples.js";

export interface CommandResult {
  /** Standard output and error, in the order written. */
  output: Buffer;
  code: number;
}

/** Output with control characters, or that would be read back as a command or as a mark such as `[exit 1]`. */
const AMBIGUOUS = /^\$ |^\[(exit \d+|no newline|text|hex)\]|[^\P{Cc}\t]/u;

/** The lines that the page should show. Different output always gives different lines, so comparing them is exact. */
export function transcript({ commands, fence }: Example, results: readonly CommandResult[]): string[] {
  return commands.flatMap((command, index) => {
    const result = results[index];
    if (!result) return command.lines;
    // Latin-1 keeps one character for each byte.
    const lines = result.output.toString("latin1").split("\n");
    const ended = lines.at(-1) === "";
    return [
      ...command.lines,
      ...(ended ? lines.slice(0, -1) : lines).map((line, at) => shown(Buffer.from(line, "latin1"), at === 0, fence)),
      ...(ended ? [] : ["[no newline]"]),
      ...(result.code === 0 ? [] : [`[exit ${result.code}]`]),
    ];
  });
}

function shown(bytes: Buffer, followsCommand: boolean, fence: string): string {
  const text = bytes.toString("utf8");
  if (!Buffer.from(text).equals(bytes)) return `[hex] ${bytes.toString("hex")}`;
  const ambiguous = AMBIGUOUS.test(text) || (followsCommand && /^>( |$)/.test(text)) || text.trim().startsWith(fence);
  return ambiguous ? `[text] ${JSON.stringify(text)}` : text;
}

/** A unified diff from what the page shows to what was printed, with the page's line numbers. */
export function differenceFrom(example: Example, actual: readonly string[]): string {
  const [before, after] = [`${example.lines.join("\n")}\n`, `${actual.join("\n")}\n`];
  // The algorithm is quadratic in the number of edits.
  const hunks = structuredPatch("", "", before, after, "", "", { context: 2, maxEditLength: 1000 })?.hunks;
  if (!hunks) return "more than 1000 lines differ";
  return hunks.flatMap(({ oldStart, lines }) => [`@@ line ${example.line + oldStart} @@`, ...lines]).join("\n");
}
