import { parseSync, Visitor } from "oxc-parser";
import { isRecord } from "../../base/documents/conform.js";

/** A file at the base and now. Null where it does not exist. */
export type Versions = readonly [before: string | null, after: string | null];

/** The ids in `// exit: <id>` markers on these lines. */
export function markedIds(lines: readonly string[]): string[] {
  return lines.flatMap((line) => /\/\/\s*exit:\s*([\w.-]+(?:,\s*[\w.-]+)*)/.exec(line)?.[1]?.split(/,\s*/) ?? []);
}

/** The ids whose row in the contract differs, on whichever of its lines. */
export function changedRows([before, after]: Versions): string[] | "all" {
  try {
    return differing(rowsOf(before), rowsOf(after));
  } catch {
    return "all";
  }
}

/** The ids whose `scene(id)` call changed. A change anywhere else in the file could affect them all. */
export function changedScenes(path: string, [before, after]: Versions): string[] | "all" {
  const [old, current] = [scenesOf(path, before ?? ""), scenesOf(path, after ?? "")];
  return old.rest === current.rest ? differing(old.scenes, current.scenes) : "all";
}

function rowsOf(text: string | null): Map<string, string> {
  const rows = new Map<string, string>();
  JSON.parse(text?.replace(/^\uFEFF/, "") ?? "null", (_, value: unknown) => {
    if (isRecord(value) && typeof value.id === "string") append(rows, value.id, JSON.stringify(value));
    return value;
  });
  return rows;
}

function scenesOf(path: string, saved: string): { scenes: Map<string, string>; rest: string } {
  const text = saved.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const scenes = new Map<string, string>();
  const between: string[] = [];
  let at = 0;
  new Visitor({
    ExpressionStatement({ expression: call, start, end }): void {
      if (start < at || call.type !== "CallExpression") return;
      const [id] = call.arguments;
      if (call.callee.type !== "Identifier" || call.callee.name !== "scene" || id?.type !== "Literal") return;
      append(scenes, String(id.value), text.slice(start, end));
      between.push(text.slice(at, start).trim());
      at = end;
    },
  }).visit(parseSync(path, text).program);
  return { scenes, rest: [...between, text.slice(at).trim()].filter(Boolean).join("\n") };
}

function append(texts: Map<string, string>, id: string, text: string): void {
  texts.set(id, (texts.get(id) ?? "") + text);
}

function differing(before: ReadonlyMap<string, string>, after: ReadonlyMap<string, string>): string[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter((id) => before.get(id) !== after.get(id));
}
