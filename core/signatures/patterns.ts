import { createContext, Script } from "node:vm";
import { Failure } from "../report/failure.js";
import { linesOf } from "./lines.js";

/** How long users' patterns may take over one batch of texts. They block the thread meanwhile. */
export const PATTERN_LIMIT_MS = 500;
export const BATCH_CHARACTERS = 256 * 1024;

export interface Pattern {
  source: string;
  line: RegExp;
  /** Built-in patterns only: finds at once that no line of a whole text can match. */
  anywhere: RegExp | null;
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
  ],
};

export function forbiddenPatterns(own: readonly string[], sets: readonly (keyof typeof SETS)[]): Pattern[] {
  const builtIn = (source: string, flags: string): Pattern => ({
    source,
    line: new RegExp(source, flags),
    anywhere: new RegExp(source, `${flags}m`),
  });
  return [
    ...DEFAULTS.map((source) => builtIn(source, "")),
    ...[...new Set(own)].filter((source) => !DEFAULTS.includes(source)).map(userPattern),
    ...[...new Set(sets)].flatMap((set) => SETS[set].map((source) => builtIn(source, "i"))),
  ];
}

export function userPattern(source: string): Pattern {
  return { source, line: new RegExp(source), anywhere: null };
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

/** Groups items so that each group is one fair turn under the time limit. */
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

/** For each text of one batch, its hits by line and then by pattern. Throws `RunawayPattern`. */
export function scan(texts: readonly string[], patterns: readonly Pattern[]): Hit[][] {
  let running = "";
  const hitsIn = (whole: string): Hit[] => {
    const possible = patterns.filter(({ anywhere }) => anywhere?.test(whole) ?? true);
    const hits: Hit[] = [];
    if (possible.length === 0) return hits;
    for (const [index, text] of linesOf(whole).entries()) {
      for (const { source, line, anywhere } of possible) {
        if (!anywhere) running = source;
        if (line.test(text)) hits.push({ line: index + 1, text, pattern: source });
      }
    }
    return hits;
  };
  if (patterns.every(({ anywhere }) => anywhere)) return texts.map(hitsIn);
  try {
    return withinLimit(() => texts.map(hitsIn));
  } catch {
    throw new RunawayPattern(running);
  }
}

let sandbox: { script: Script; context: { work?: () => unknown } } | undefined;

/** A vm timeout is the only way to stop a native regular expression. */
function withinLimit<T>(work: () => T): T {
  sandbox ??= { script: new Script("work()"), context: createContext({}) };
  sandbox.context.work = work;
  return sandbox.script.runInContext(sandbox.context, { timeout: PATTERN_LIMIT_MS });
}
