import { Composer, type CST, type Document, Lexer, type LineCounter, Parser, visit, YAMLParseError } from "yaml";

/** Parsing blocks the thread for longer with each token. The largest review allowed has a quarter as many. */
const MAX_TOKENS = 50_000;
/** The parser searches the document for each alias. */
const MAX_ALIASES = 1000;
/** The YAML parser is recursive, and a stack overflow while V8 compiles a regular expression crashes Node. */
const MAX_DEPTH = 100;

/** Like the library's `parseDocument`, but throws as soon as the text passes a limit. Syntax errors are in `errors`. */
export function parseYaml(source: string, lineCounter: LineCounter): Document {
  const composer = new Composer({
    merge: true,
    logLevel: "error",
    // The caller checks this instead: the library's check is quadratic and case-sensitive.
    uniqueKeys: false,
    // Numbers stay as typed (`4.10` is not 4.1) until the schema asks for one.
    customTags: (tags) => tags.filter((tag) => typeof tag === "string" || !/:(int|float)$/.test(tag.tag)),
  });
  const [document, second] = composer.compose(syntaxOf(source, lineCounter), true, source.length);
  if (!document) throw new Error("it holds no YAML document");
  if (second) {
    const message = "a second YAML document starts here; remove this --- line, or everything from it on";
    document.errors.push(new YAMLParseError([second.range[0], second.range[1]], "MULTIPLE_DOCS", message));
  }
  let aliases = 0;
  visit(document, {
    Alias(): void {
      if (++aliases > MAX_ALIASES) throw new Error(`the file has more than ${MAX_ALIASES} aliases`);
    },
  });
  return document;
}

function syntaxOf(source: string, lineCounter: LineCounter): CST.Token[] {
  const parser = new Parser(lineCounter.addNewLine);
  const syntax: CST.Token[] = [];
  let tokens = 0;
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(source)) {
    syntax.push(...parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    if (++tokens > MAX_TOKENS) throw new Error(`it has more than ${MAX_TOKENS} YAML tokens`);
  }
  return [...syntax, ...parser.end()];
}
