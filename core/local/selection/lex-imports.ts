import { parse } from "es-module-lexer";

/** Calls that load a module by name, besides `import()`. */
export const LOADER =
  /require(?:\.resolve)?|(?:vi|jest)\.(?:mock|doMock|importActual|importMock|requireActual|requireMock)/;

/** Matches every possible import. It also matches in comments and strings, so it only checks the lexer's result. */
const POSSIBLE = new RegExp(String.raw`\b(?:(?:from|import)\s*["'/]|import\s*\(|(${LOADER.source})\s*[(<])`, "g");
const LOADER_CALL = new RegExp(String.raw`\b(?:${LOADER.source})(?=\s*\()`, "g");

/**
 * A module's import specifiers, found by a lexer that is much faster than a full parse. The lexer does not understand
 * JSX, so this returns null unless it found as many imports as `POSSIBLE` did.
 */
export function lexImports(text: string): string[] | null {
  let [possible, last, loads] = [0, 0, false];
  POSSIBLE.lastIndex = 0;
  for (let match = POSSIBLE.exec(text); match; match = POSSIBLE.exec(text)) {
    possible += 1;
    last = POSSIBLE.lastIndex;
    loads ||= match[1] !== undefined;
  }
  if (possible === 0) return [];

  // The lexer reports only `import()` calls, so rewrite `require()` and the like to that.
  const code = loads ? text.replace(LOADER_CALL, (call) => "import".padEnd(call.length)) : text;
  // Try first without the text after the last import, which is where JSX usually is.
  const head = code.slice(0, code.indexOf("\n", last) + 1 || undefined);
  return lex(head, possible) ?? (head.length < code.length ? lex(code, possible) : null);
}

/** The imports that a compiler adds for a `@jsxImportSource` comment. */
export function jsxRuntimesOf(path: string, text: string): string[] {
  const source = path.endsWith("x") ? /@jsxImportSource\s+([^\s*]+)/.exec(text)?.[1] : undefined;
  return source ? [`${source}/jsx-runtime`, `${source}/jsx-dev-runtime`] : [];
}

function lex(code: string, expected: number): string[] | null {
  try {
    const found = parse(code)[0].filter(({ type }) => type !== "import-meta");
    return found.length === expected ? found.flatMap(({ specifier }) => specifier ?? []) : null;
  } catch {
    return null;
  }
}
