import { init } from "es-module-lexer";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { changedCommands } from "../selection/changed-commands.js";
import { COMPONENT_FILE, scriptOf } from "../selection/components.js";
import type { Selected } from "../selection/describe.js";
import type { Versions } from "../selection/exit-ids.js";
import { CODE_FILE, ImportGraph } from "../selection/import-graph.js";
import { type Layout, layoutOf } from "../selection/layout.js";
import { jsxRuntimesOf, lexImports } from "../selection/lex-imports.js";
import { packageImports } from "../selection/package-imports.js";
import { MANIFEST, readPackages } from "../selection/packages.js";
import { runnerFilesIn } from "../selection/runner-files.js";
import { select } from "../selection/select.js";
import type { Listing, Worktree } from "../system/git/worktree.js";
import { pathAliases } from "../system/path-aliases.js";
import { baseOf, type WorktreeContext } from "./branches.js";

/** Selects the tests for the changes since the merge base with `ref`. See `baseOf` for the default. */
export async function selectTests(
  context: WorktreeContext,
  ref: string | null = context.envOptions.base,
): Promise<Selected> {
  const { worktree, settings, envOptions } = context;
  const layout = layoutOf(settings.gates);
  const base = await baseOf(context, ref);
  const [listing] = await Promise.all([worktree.list(base), init()]);
  const { files, changed } = listing;
  const tests = layout.testsIn(files, worktree.read);
  const { graph, unparsed } = await readGraph(worktree, changed.length > 0 ? files : new Set());
  const exitIds = tests.has(layout.exitTest) ? await touchedExitIds(worktree, base, listing, layout) : [];
  const runnerFiles = runnerFilesIn(files, worktree.read);
  const commands: string[] = [];
  for (const path of changed.filter((one) => one === SETTINGS_PATH || MANIFEST.test(one))) {
    commands.push(...changedCommands(path, await versionsOf(worktree, base, path)));
  }
  return {
    ...select({ changed, tests, graph, runnerFiles, exitIds }, layout, envOptions),
    base,
    total: tests.size,
    changedCommands: commands,
    unparsed: unparsed.filter((path) => !CODE_FILE.test(path) || layout.isSource(path) || tests.has(path)),
  };
}

async function readGraph(
  worktree: Worktree,
  files: ReadonlySet<string>,
): Promise<{ graph: ImportGraph; unparsed: string[] }> {
  const { aliases, unparsed } = await pathAliases(worktree.root, files);
  const manifests = readPackages(files, worktree.read);
  const graph = new ImportGraph(files, aliases, packageImports(manifests.packages, files));
  for (const file of files) {
    const isComponent = COMPONENT_FILE.test(file);
    if (!isComponent && !CODE_FILE.test(file)) continue;
    const saved = worktree.read(file);
    const { path, text } = isComponent && saved !== null ? scriptOf(file, saved) : { path: file, text: saved };
    // The full parser is a native module, slow to load, and many trees never need it.
    const specifiers =
      text === null
        ? null
        : (lexImports(text) ?? (await import("../selection/parse-imports.js")).parseImports(path, text));
    if (specifiers) graph.add(file, [...specifiers, ...jsxRuntimesOf(path, text ?? "")]);
    else unparsed.push(file);
  }
  return { graph, unparsed: [...manifests.unparsed, ...unparsed] };
}

async function versionsOf(worktree: Worktree, base: string, path: string): Promise<Versions> {
  return [await worktree.readAt(base, path), worktree.read(path)];
}

async function touchedExitIds(
  worktree: Worktree,
  base: string,
  { changed }: Listing,
  { exitTest, exitContract, isExitScript, isSource }: Layout,
): Promise<string[] | "all"> {
  if (changed.some(isExitScript)) return "all";
  const { changedRows, changedScenes, markedIds } = await import("../selection/exit-ids.js");
  const rows = changed.includes(exitContract) ? changedRows(await versionsOf(worktree, base, exitContract)) : [];
  const scenes = changed.includes(exitTest) ? changedScenes(exitTest, await versionsOf(worktree, base, exitTest)) : [];
  if (rows === "all" || scenes === "all") return "all";
  const lines = (await worktree.changedLines(base)).filter(({ file }) => isSource(file)).map(({ text }) => text);
  return [...new Set([...markedIds(lines), ...rows, ...scenes])].sort();
}
