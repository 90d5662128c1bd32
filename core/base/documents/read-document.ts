import type { ErrorObject } from "ajv";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter } from "yaml";
import { messageOf } from "../failure.js";
import { clipped } from "../strings.js";
import { conform, dig, isRecord, propertyOf, resolved } from "./conform.js";
import { explain, type Path, pasteMistake } from "./explain.js";
import { parseYaml } from "./parse-yaml.js";

/** Four times GitHub's limit for a comment, so a findings file has room for indentation and escapes. */
const MAX_KIB = 256;
export const MAX_PROBLEMS = 100;

export interface Problem {
  file: string;
  line: number;
  message: string;
}

/** A module of `schema/generated`. */
export interface Format<T> {
  schema: object;
  validate: { (data: unknown): data is T; errors?: ErrorObject[] | null };
}

export interface Reading<T> {
  /** Null when there are problems. */
  value: T | null;
  /** The parsed data even if it is invalid, so that a caller can report its own problems along with these. */
  raw: unknown;
  problems: Problem[];
  problemAt(path: Path, message: string): Problem;
}

/** Parses YAML or JSON and validates it against a schema. Reports every problem, with its line number. */
export function readDocument<T>(file: string, text: string, format: Format<T>, maxKiB: number = MAX_KIB): Reading<T> {
  const refuse = (problems: Problem[]): Reading<T> => ({
    value: null,
    raw: null,
    problems: problems.slice(0, MAX_PROBLEMS),
    problemAt: (_, message) => ({ file, line: 1, message }),
  });
  if (text.length > maxKiB * 1024) return refuse([{ file, line: 1, message: `the file is larger than ${maxKiB} KiB` }]);
  if (text.includes("\0")) return refuse([{ file, line: 1, message: "the file is not UTF-8 text; save it as UTF-8" }]);

  const lineCounter = new LineCounter();
  const at = (offset: number, message: string): Problem => ({ file, line: lineCounter.linePos(offset).line, message });
  try {
    // The parser does not treat a lone CR as a line break, so one comment could hide the rest of the file.
    const source = text.replace(/\r(?!\n)/g, "\n");
    const document = parseYaml(source, lineCounter);
    const syntax = [
      ...document.errors.map((error) => at(error.pos[0], error.message)),
      ...repeatedKeys(document.contents, format.schema).map(({ key, offset }) =>
        at(offset, `"${clipped(key, 60)}" is given twice`),
      ),
    ];
    const mistake = document.errors.length > 0 && pasteMistake(source);
    if (syntax.length > 0) return refuse(mistake ? [at(mistake.offset, mistake.message)] : syntax);

    const raw = conform(document.toJS() ?? {}, format.schema);
    const problemAt = (path: Path, message: string): Problem => at(offsetOf(document, path), message);
    if (format.validate(raw)) return { value: raw, raw, problems: [], problemAt };
    const errors = (format.validate.errors ?? []).slice(0, MAX_PROBLEMS).map((error) => explain(error, format.schema));
    return { value: null, raw, problems: errors.map(({ path, message }) => problemAt(path, message)), problemAt };
  } catch (error) {
    // Past a limit of `parseYaml`, or the library's own limit on what aliases expand to.
    return refuse([{ file, line: 1, message: messageOf(error) }]);
  }
}

export function describeProblems(problems: readonly Problem[]): string[] {
  return problems
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map(({ file, line, message }) => `${file}, line ${line}: ${message}`);
}

/** Ignores letter case in maps that the schema describes. Others, such as an `env`, may have `PATH` and `Path`. */
function repeatedKeys(node: unknown, root: object, at: unknown = root): { key: string; offset: number }[] {
  const schema = resolved(at, root);
  if (isSeq(node)) return node.items.flatMap((item) => repeatedKeys(item, root, dig(schema, "items") ?? null));
  if (!isMap(node)) return [];
  const seen = new Set<string>();
  return node.items.flatMap(({ key, value }) => {
    if (!isScalar(key) || typeof key.value !== "string") return [];
    const name = isRecord(schema) ? key.value.toLowerCase() : key.value;
    const repeated = seen.has(name) ? [{ key: key.value, offset: key.range?.[0] ?? 0 }] : [];
    seen.add(name);
    return [...repeated, ...repeatedKeys(value, root, propertyOf(schema, key.value).wanted)];
  });
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const wanted = String(step).toLowerCase();
    const pair = isMap(node) ? node.items.find(({ key }) => String(key).toLowerCase() === wanted) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const anchor = pair?.key ?? node;
    if (!isNode(anchor)) break;
    offset = anchor.range?.[0] ?? offset;
  }
  return offset;
}
