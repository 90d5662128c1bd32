import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, stringify as toToml } from "smol-toml";
import { dig } from "../../base/documents/conform.js";
import { Failure, messageOf } from "../../base/failure.js";
import type { HostFiles } from "./rules/hosts.js";

// Each function takes a file's text and returns it with one entry added. Comments, layout and line endings are kept.

export function withHook(text: string, { file, event, entry, version }: HostFiles["hook"]): string {
  const config = parseJson(file, text);
  const hooks = dig(config, "hooks", event);
  if (/teamgate\S* hook stop/.test(JSON.stringify(hooks ?? []))) return text;
  const versioned = version && dig(config, "version") === undefined ? set(file, text, ["version"], version) : text;
  return set(file, versioned, ["hooks", event, -1], entry);
}

export function withServer(text: string, { file, entry }: HostFiles["server"]): string {
  if (file.endsWith(".toml")) return withTomlServer(file, text, entry);
  return dig(parseJson(file, text), "mcpServers", "teamgate")
    ? text
    : set(file, text, ["mcpServers", "teamgate"], entry);
}

function parseJson(file: string, text: string): unknown {
  const errors: ParseError[] = [];
  const config: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return config;
  const line = text.slice(0, first.offset).split("\n").length;
  throw notEditable(file, `line ${line} is not valid JSON (${printParseErrorCode(first.error)})`);
}

function set(file: string, text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol: lineEndOf(text) };
  const start = text.trim() ? text : `{}${formattingOptions.eol}`;
  try {
    return applyEdits(start, modify(start, path, value, { formattingOptions }));
  } catch {
    const name = path.filter((key) => key !== -1).join(".");
    throw notEditable(file, `${name} cannot be added, as a value on that path has the wrong type`);
  }
}

function withTomlServer(file: string, text: string, entry: Record<string, unknown>): string {
  const end = lineEndOf(text);
  const table = toToml({ mcp_servers: { teamgate: entry } }).replaceAll("\n", end);
  const edited = text.trim() ? `${text}${text.endsWith("\n") ? "" : end}${end}${table}` : table;
  try {
    if (dig(parseToml(text), "mcp_servers", "teamgate")) return text;
    // This fails if `mcp_servers` is an inline table, which TOML does not allow a later table to extend.
    parseToml(edited);
    return edited;
  } catch (error) {
    throw notEditable(file, `${messageOf(error).split("\n")[0]}, at line ${dig(error, "line")}`);
  }
}

function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function notEditable(file: string, why: string): Failure {
  return new Failure("unreadable", `${file}: ${why}`, "correct the file and run this again; nothing was changed");
}
