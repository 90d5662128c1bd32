import { Failure } from "../../../base/failure.js";
import { batchesOf, PATTERN_LIMIT_MS, type Pattern, RunawayPattern, scan } from "../../../policy/patterns.js";
import { WITHHELD } from "../../../policy/redact.js";

export interface PackedFile {
  path: string;
  /** A file's content, or a link's target. */
  text: string;
}

export interface Leak {
  file: string;
  /** The numbers of the matching patterns, from 1. A pattern is often the secret itself, so it is never quoted. */
  patterns: number[];
}

interface Piece {
  file: PackedFile;
  text: string;
}

/** The files whose name or content matches. */
export function leaksIn(files: readonly PackedFile[], patterns: readonly Pattern[]): Leak[] {
  const matched = new Map<PackedFile, Set<string>>();
  for (const batch of batchesOf(piecesOf(files), ({ text }) => text)) {
    const found = matching(
      batch.map(({ text }) => text),
      patterns,
    );
    for (const [index, { file }] of batch.entries()) {
      for (const source of found[index] ?? []) matched.set(file, (matched.get(file) ?? new Set<string>()).add(source));
    }
  }
  return [...matched].map(([{ path }, sources]) => ({
    file: shownPath(path, patterns),
    patterns: patterns.flatMap(({ source }, index) => (sources.has(source) ? [index + 1] : [])),
  }));
}

/**
 * Splits files at line ends, so that the time limit on patterns applies to each piece and not to a whole large file.
 */
function* piecesOf(files: readonly PackedFile[]): Generator<Piece> {
  for (const file of files) {
    yield { file, text: file.path };
    // Without its NULs, ASCII that was stored as UTF-16 matches too.
    const text = file.text.replaceAll("\0", "");
    for (let start = 0; start < text.length; ) {
      const cut = text.indexOf("\n", start + 64 * 1024);
      const end = cut < 0 ? text.length : cut;
      yield { file, text: text.slice(start, end) };
      start = end + 1;
    }
  }
}

function shownPath(path: string, patterns: readonly Pattern[]): string {
  const matches = (text: string): boolean => matching([text], patterns).flat().length > 0;
  if (!matches(path)) return path;
  const masked = path.split("/").map((part) => (matches(part) ? WITHHELD : part));
  return matches(masked.join("/")) ? WITHHELD : masked.join("/");
}

function matching(texts: readonly string[], patterns: readonly Pattern[]): string[][] {
  try {
    return scan(texts, patterns).map((hits) => hits.map(({ pattern }) => pattern));
  } catch (error) {
    if (!(error instanceof RunawayPattern)) throw error;
    const number = patterns.findIndex(({ source }) => source === error.pattern) + 1;
    throw new Failure("pattern", `pattern ${number} did not finish within ${PATTERN_LIMIT_MS} ms`, error.repair);
  }
}
