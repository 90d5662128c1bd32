import { init } from "es-module-lexer";
import type { Selected } from "../../selection/describe.js";
import type { Versions } from "../../selection/exit-ids.js";
import { CODE_FILE, ImportGraph } from "../../selection/import-graph.js";
import { type Layout, layoutOf } from "../../selection/layout.js";
import { jsxRuntimesOf, lexImports } from "../../selection/lex-imports.js";
import { select } from "../../selection/select.js";
import type { Listing, Worktree } from "../ports/worktree.js";
import { baseOf, type Place } from "./branches.js";

/** The tests for the working tree's change since it left `ref`, which defaults as `baseOf` says. */
export async function selectTests(place: Place, ref: string | null = place.knobs.base): Promise<Selected> {
  const { worktree, settings, knobs } = place;
  const layout = layoutOf(settings.gates);
  const base = await baseOf(place, ref);
  const [listing] = await Promise.all([worktree.list(base), init()]);
  const { files, changed } = listing;
  const tests = new Set([...files].filter(layout.isTest));
  const { graph, unparsed } = await readGraph(worktree, changed.length > 0 ? files : new Set());
  const exitIds = tests.has(layout.exitTest) ? await touchedExitIds(worktree, base, listing, layout) : [];
  return {
    ...select({ changed, tests, graph, exitIds }, layout, knobs),
    base,
    unparsed: unparsed.filter((path) => !CODE_FILE.test(path) || layout.isSource(path) || tests.has(path)),
  };
}

async function readGraph(
  worktree: Worktree,
  files: ReadonlySet<string>,
): Promise<{ graph: ImportGraph; unparsed: string[] }> {
  const { aliases, unparsed } = await worktree.aliases(files);
  const graph = new ImportGraph(files, aliases);
  for (const path of files) {
    if (!CODE_FILE.test(path)) continue;
    const text = worktree.read(path);
    // The full parser is a native module, slow to load, and many trees never need it.
    const specifiers =
      text === null
        ? null
        : (lexImports(text) ?? (await import("../../selection/parse-imports.js")).parseImports(path, text));
    if (specifiers) graph.add(path, [...specifiers, ...jsxRuntimesOf(path, text ?? "")]);
    else unparsed.push(path);
  }
  return { graph, unparsed };
}

async function touchedExitIds(
  worktree: Worktree,
  base: string,
  { changed }: Listing,
  { exitTest, exitContract, isExitScript, isSource }: Layout,
): Promise<string[] | "all"> {
  if (changed.some(isExitScript)) return "all";
  const { changedRows, changedScenes, markedIds } = await import("../../selection/exit-ids.js");
  const versionsOf = async (path: string): Promise<Versions> => [
    await worktree.readAt(base, path),
    worktree.read(path),
  ];
  const rows = changed.includes(exitContract) ? changedRows(await versionsOf(exitContract)) : [];
  const scenes = changed.includes(exitTest) ? changedScenes(exitTest, await versionsOf(exitTest)) : [];
  if (rows === "all" || scenes === "all") return "all";
  const lines = (await worktree.changedLines(base)).filter(({ file }) => isSource(file)).map(({ text }) => text);
  return [...new Set([...markedIds(lines), ...rows, ...scenes])].sort();
}
