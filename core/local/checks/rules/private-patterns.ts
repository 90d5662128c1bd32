import { Failure } from "../../../base/failure.js";
import { type Pattern, RunawayPattern, scan, userPattern } from "../../../policy/patterns.js";

// A private pattern is itself private, so only its line number is ever shown.

export interface PrivatePattern extends Pattern {
  number: number;
}

interface LocatedText {
  /** For a message, this is `commit:<sha>`. */
  file: string;
  line: number;
  text: string;
}

export function readPrivatePatterns(path: string, text: string): PrivatePattern[] {
  if (text.includes("\0")) throw new Failure("patterns", `${path} is not UTF-8 text`, "save it as UTF-8");
  return text.split(/\r\n?|\n/).flatMap((typed, index) => {
    const source = typed.trim();
    if (source === "" || source.startsWith("#")) return [];
    try {
      // An escaped space at the end belongs to the pattern.
      return [{ ...userPattern(/(?<!\\)(\\\\)*\\$/.test(source) ? typed.trimStart() : source), number: index + 1 }];
    } catch {
      throw new Failure(
        "patterns",
        `line ${index + 1} of ${path} is not a valid regular expression`,
        "correct that line",
      );
    }
  });
}

/** Each as `<place>:<line> pattern <n>`. A file whose own name matches is not named. */
export function privateHits(texts: readonly LocatedText[], patterns: readonly PrivatePattern[]): string[] {
  const numberOf = (source: string): number | undefined => patterns.find((known) => known.source === source)?.number;
  const shown = (file: string): string =>
    !file.startsWith("commit:") && scan([file], patterns)[0]?.length ? "(a file with a private name)" : file;
  try {
    const found = scan(
      texts.map(({ text }) => text),
      patterns,
    );
    return texts.flatMap(({ file, line }, index) =>
      (found[index] ?? []).map((hit) => `${shown(file)}:${line + hit.line - 1} pattern ${numberOf(hit.pattern)}`),
    );
  } catch (error) {
    if (!(error instanceof RunawayPattern)) throw error;
    throw new Failure(
      "patterns",
      `the private pattern on line ${numberOf(error.pattern)} took too long to match`,
      error.repair,
    );
  }
}
