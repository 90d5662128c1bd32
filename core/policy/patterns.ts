import { type Context, createContext, Script } from "node:vm";
import { Failure } from "../base/failure.js";
import { linesOf } from "./lines.js";

/** How long users' patterns may take over one batch of texts. They block the thread meanwhile. */
export const PATTERN_LIMIT_MS = 500;
const BATCH_CHARACTERS = 256 * 1024;
/** After a timeout, the limit is scaled to the batch's size (at least `leastMs`) until `batches` in a row finish. */
const AFTER_TIMEOUT = { leastMs: 25, batches: 100 };

export interface Pattern {
  source: string;
  line: RegExp;
  /** A quick test of the whole text, to skip those with no match. Null if it could miss a line that matches. */
  anywhere: RegExp | null;
  /** Known to be quick, so it needs no time limit. */
  isBuiltIn: boolean;
  /** Text that every match starts with, or empty. */
  start: string;
}

export interface Hit {
  line: number;
  text: string;
  pattern: string;
}

const DEFAULTS = ["^Claude-Session:", String.raw`https?://claude\.ai/code/session`];

const SETS = {
  "agent-links": [
    String.raw`claude\.ai/(code/(cse_|project/)|share/)`,
    String.raw`chatgpt\.com/(codex/(cloud/)?tasks/|share/|s/)`,
    String.raw`cursor\.com/(agents/bc-|agents\?id=|background-agent\?bcId=)`,
    String.raw`github\.com/[\w.-]{1,100}/[\w.-]{1,100}/sessions/[0-9a-f]{8}-`,
    "^Copilot-Session:",
    String.raw`(app\.devin\.ai|\.devinenterprise\.com)/(sessions|desktop/session)/`,
    String.raw`jules\.google\.com/task/`,
    String.raw`ampcode\.com/threads/T-`,
    String.raw`(opencode\.ai/s|opncd\.ai/share)/`,
    String.raw`gemini\.google\.com/share/`,
    // A chat's own address, as a person copies it from the browser.
    String.raw`(claude\.ai/chat|chatgpt\.com/c|gemini\.google\.com/app)/[0-9a-f]{8}`,
  ],
};

export function forbiddenPatterns(own: readonly string[], sets: readonly (keyof typeof SETS)[]): Pattern[] {
  const builtIn = (source: string, flags: string): Pattern => ({
    source,
    line: new RegExp(source, flags),
    anywhere: new RegExp(source, `${flags}m`),
    isBuiltIn: true,
    start: "",
  });
  return [
    ...DEFAULTS.map((source) => builtIn(source, "")),
    ...[...new Set(own)].filter((source) => !DEFAULTS.includes(source)).map(userPattern),
    ...[...new Set(sets)].flatMap((set) => SETS[set].map((source) => builtIn(source, "i"))),
  ];
}

/** Syntax that can match differently on a whole text than on one line: `$`, lookaround, `[^`, most escapes. */
const SEES_LINE_ENDS = /\$|\(\?(?!:)|\[\^|\\(?![dw])[A-Za-z0-9]|\p{Cc}/u;
/** Ordinary characters, up to the first that a quantifier makes optional. */
const LITERAL_START = /^\^?((?:[\w :/@-](?![?*{]))*)/;

export function userPattern(source: string): Pattern {
  const anywhere = SEES_LINE_ENDS.test(source) ? null : new RegExp(source, "m");
  const start = source.includes("|") ? "" : (LITERAL_START.exec(source)?.[1] ?? "");
  return { source, line: new RegExp(source), anywhere, isBuiltIn: false, start };
}

export class RunawayPattern extends Failure {
  constructor(readonly pattern: string) {
    super(
      "threw",
      `the forbidden pattern /${pattern}/ did not finish within ${PATTERN_LIMIT_MS} ms`,
      "rewrite the pattern without nested repetition such as (a+)+",
    );
  }
}

/** Splits items into batches small enough to scan within the time limit. */
export function* batchesOf<T>(items: Iterable<T>, textOf: (item: T) => string): Generator<T[]> {
  let batch: T[] = [];
  let size = 0;
  for (const item of items) {
    batch.push(item);
    size += textOf(item).length + 1;
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Each text's matches, by line and then by pattern. The time limit is per batch. Throws `RunawayPattern`. */
export function scan(texts: readonly string[], patterns: readonly Pattern[]): Hit[][] {
  return [...batchesOf(texts, (text) => text)].flatMap((batch) => scanBatch(batch, patterns));
}

function scanBatch(texts: readonly string[], all: readonly Pattern[]): Hit[][] {
  // The time limit costs a thread for each batch, and most batches can do without it.
  const patterns = all.filter(({ start }) => texts.some((text) => text.includes(start)));
  let running = "";
  const hitsIn = (whole: string): Hit[] => {
    const possible: Pattern[] = [];
    for (const pattern of patterns) {
      if (!pattern.isBuiltIn) running = pattern.source;
      if (pattern.anywhere?.test(whole) ?? true) possible.push(pattern);
    }
    const hits: Hit[] = [];
    if (possible.length === 0) return hits;
    for (const [index, text] of linesOf(whole).entries()) {
      for (const { source, line, isBuiltIn } of possible) {
        if (!isBuiltIn) running = source;
        if (line.test(text)) hits.push({ line: index + 1, text, pattern: source });
      }
    }
    return hits;
  };
  if (patterns.every(({ isBuiltIn }) => isBuiltIn)) return texts.map(hitsIn);

  const key = all.map(({ source }) => source).join("\n");
  const left = limitedBatchesLeft.get(key) ?? 0;
  const share = (PATTERN_LIMIT_MS * texts.reduce((sum, { length }) => sum + length, 0)) / BATCH_CHARACTERS;
  const limit =
    left > 0 ? Math.min(Math.max(Math.ceil(share), AFTER_TIMEOUT.leastMs), PATTERN_LIMIT_MS) : PATTERN_LIMIT_MS;
  const hits = withinLimit(limit, () => texts.map(hitsIn));
  if (hits && left <= 1) limitedBatchesLeft.delete(key);
  else limitedBatchesLeft.set(key, hits ? left - 1 : AFTER_TIMEOUT.batches);
  if (!hits) throw new RunawayPattern(running);
  return hits;
}

/** Pattern sets that timed out. All installations share one thread, so these get a shorter limit. */
const limitedBatchesLeft = new Map<string, number>();

let sandbox: { script: Script; context: Context } | undefined;
/** Kept out of the context, which holds on to each value that it is given until a full garbage collection. */
let pendingWork: (() => void) | undefined;

/** A vm timeout is the only way to stop a native regular expression. */
function withinLimit<T>(timeout: number, work: () => T): T | null {
  const run: { begun: boolean; result: T | null } = { begun: false, result: null };
  sandbox ??= { script: new Script("work()"), context: createContext({ work: () => pendingWork?.() }) };
  pendingWork = () => {
    run.begun = true;
    run.result = work();
  };
  try {
    sandbox.script.runInContext(sandbox.context, { timeout });
  } catch {
    // On a busy machine, time can run out just before the work or just after it.
    if (!run.begun) return withinLimit(timeout, work);
  } finally {
    pendingWork = undefined;
  }
  return run.result;
}
