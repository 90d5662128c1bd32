import { type Argument, parseSync, Visitor } from "oxc-parser";
import { LOADER } from "./lex-imports.js";

const IS_LOADER = new RegExp(`^(?:${LOADER.source})$`);

/**
 * A module's import specifiers, from a full parse, with `*` for each `${}` in a template. Null if it does not parse.
 */
export function parseImports(path: string, text: string): string[] | null {
  const { program, errors } = parseSync(path, text, /\.[cm]?js$/.test(path) ? { lang: "jsx" } : {});
  if (errors.length > 0 && program.body.length === 0) return null;
  const found: string[] = [];
  const add = (node: Argument | null | undefined): void => {
    if (node?.type === "Literal" && typeof node.value === "string") found.push(node.value);
    if (node?.type === "TemplateLiteral") found.push(node.quasis.map(({ value }) => value.cooked).join("*"));
  };
  new Visitor({
    ImportDeclaration: ({ source }) => add(source),
    ImportExpression: ({ source }) => add(source),
    ExportAllDeclaration: ({ source }) => add(source),
    ExportNamedDeclaration: ({ source }) => add(source),
    TSImportType: ({ source }) => add(source),
    TSExternalModuleReference: ({ expression }) => add(expression),
    CallExpression: ({ callee, arguments: [first] }) => {
      if (IS_LOADER.test(text.slice(callee.start, callee.end))) add(first);
    },
  }).visit(program);
  return found;
}
