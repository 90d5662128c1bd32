import type { ErrorObject } from "ajv";
import { closest } from "fastest-levenshtein";
import { clipped } from "../strings.js";
import { dig, isRecord, resolved } from "./conform.js";

export type Path = readonly (string | number)[];

const TYPES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  integer: "a whole number",
  number: "a number",
  object: "a map of keys to values",
  string: "text",
};

/** Turns an Ajv error into a message for the person who wrote the file. */
export function explain(error: ErrorObject, root: object): { path: Path; message: string } {
  const path = error.instancePath.split("/").slice(1);
  const name = path.map((step) => (/^\d+$/.test(step) ? `[${step}]` : `.${step}`)).join("");
  const subject = name.replace(/^\./, "") || "the file";
  const schema = path.reduce((at: unknown, step) => resolved(child(at, step), root), root);
  const must = (demand: string): { path: Path; message: string } => ({ path, message: `${subject} ${demand}` });

  switch (error.keyword) {
    case "additionalProperties": {
      const key = String(error.params.additionalProperty);
      const properties = dig(schema, "properties");
      const hint = nearest(key, isRecord(properties) ? Object.keys(properties) : []);
      return { path: [...path, key], message: `unknown key "${clipped(key, 60)}"${hint}` };
    }
    case "required":
      return must(`needs "${error.params.missingProperty}"`);
    case "enum":
      return must(`must be one of: ${error.params.allowedValues.join(", ")}`);
    case "const":
      return must(`must be ${error.params.allowedValue}`);
    case "type":
      return must(`must be ${TYPES[[error.params.type].flat()[0]] ?? error.params.type}`);
    case "minLength":
      return must("must not be empty");
    case "minimum":
      return must(`must be at least ${error.params.limit}`);
    case "maximum":
      return must(`must be at most ${error.params.limit}`);
    case "maxLength":
      return must(`is too long; use at most ${error.params.limit} characters`);
    case "maxItems":
      return must(`is too long; list at most ${error.params.limit}`);
    case "pattern":
      return must(`must look like ${dig(schema, "examples") ?? error.params.pattern}`);
    default:
      return must(error.message ?? "is not valid");
  }
}

const PASTE_MISTAKES: readonly (readonly [RegExp, string])[] = [
  [/^\uFEFF?```/, "this is Markdown's code fence, not YAML; remove it and the closing one"],
  [/(?:^ *|[:-])\u00a0/m, "there is a no-break space here, as text copied from a page has; type a plain space"],
];

/** Finds a copy-and-paste mistake behind a syntax error, which the parser's own message would not explain. */
export function pasteMistake(source: string): { offset: number; message: string } | undefined {
  const mistakes = PASTE_MISTAKES.map(([pattern, message]) => ({ offset: source.search(pattern), message }));
  return mistakes.find(({ offset }) => offset >= 0);
}

/** A hint to append to a message about a misspelt word. */
export function nearest(typed: string, known: readonly string[]): string {
  return known.length === 0 ? "" : `; did you mean "${closest(typed.slice(0, 60).toLowerCase(), known)}"?`;
}

function child(schema: unknown, step: string): unknown {
  return dig(schema, "properties", step) ?? dig(schema, "items") ?? dig(schema, "additionalProperties");
}
