import { parse } from "es-module-lexer";

/** Calls that load a module by name, besides `import()`. */
export const LOADER =
  /require(?:\.resolve)?|(?:vi|jest)\.(?:mock|doMock|importActual|importMock|requireActual|requireMock)/;

/** Everywhere an import could be. Comments and strings match too, so this alone never makes an edge. */
const POSSIBLE = new RegExp(String.raw`\b(?:(?:from|import)\s*["'/]|import\s*\(|(${LOADER.source})\s*[(<])`, "g");
const LOADER_CALL = new RegExp(String.raw`\b(?:${LOADER.source})(?=\s*\()`, "g");

/**
 * A module's import specifiers, by a lexer that is many times quicker than a full parse. It knows no JSX,
 * so its answer stands only when it explains every possible import. Null when it does not.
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

  // The lexer reports `import()` and no other call.
  const code = loads ? text.replace(LOADER_CALL, (call) => "import".padEnd(call.length)) : text;
  // What follows the last import cannot matter, and that is where JSX usually is.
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
