import { dig, isRecord, resolved } from "../core/base/documents/conform.js";
import { markdownTable } from "./markdown-table.js";

const TYPES: Record<string, string> = { string: "text", integer: "whole number", boolean: "`true`, `false`" };

/** A row for each key that `wanted` accepts, by its top-level name. */
export function keyTable(schema: object, wanted: (key: string) => boolean = () => true): string {
  const rows = propertiesOf(schema).flatMap(([key, node]) => (wanted(key) ? rowsOf(node, key, schema) : []));
  return markdownTable(["Key", "Value", "Default", "Meaning"], rows);
}

function rowsOf(node: unknown, path: string, root: object): string[][] {
  const target = resolved(node, root);
  const below = (parent: unknown, prefix: string): string[][] =>
    propertiesOf(resolved(parent, root)).flatMap(([key, child]) => rowsOf(child, `${prefix}.${key}`, root));
  if (dig(target, "properties")) return below(target, path);

  const description = dig(node, "description") ?? dig(target, "description");
  if (typeof description !== "string") throw new Error(`the key ${path} has no description in its schema`);
  // A default that is no single value is given in words, at the description's end.
  const [meaning = "", inWords = ""] = description.replace(/( Default: .*)\.$/, "$1").split(" Default: ");
  const value = dig(node, "default");
  const fallback = value === undefined ? inWords : `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
  return [
    [`\`${path}\``, typeOf(node, root), fallback, meaning],
    ...below(dig(target, "items"), `${path}[]`),
    ...below(dig(target, "additionalProperties"), `${path}.<name>`),
  ];
}

function typeOf(node: unknown, root: object): string {
  if (dig(node, "$ref") === "#/definitions/Duration") return "duration";
  const target = resolved(node, root);
  const choices = [dig(target, "enum") ?? dig(target, "const") ?? []].flat();
  if (choices.length > 0) return choices.map((choice) => `\`${choice}\``).join(", ");
  const forms = dig(target, "oneOf") ?? dig(target, "anyOf");
  if (Array.isArray(forms)) return forms.map((form) => typeOf(form, root)).join(" or ");
  const type = String([dig(target, "type") ?? "any"].flat()[0]);
  if (type === "array") return `list: ${typeOf(dig(target, "items"), root)}`;
  return type === "object" ? "map" : (TYPES[type] ?? type);
}

function propertiesOf(node: unknown): [string, unknown][] {
  const properties = dig(node, "properties");
  return isRecord(properties) ? Object.entries(properties) : [];
}
