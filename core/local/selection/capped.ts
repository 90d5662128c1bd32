import { unique } from "../../base/lists.js";
import type { Layout } from "./layout.js";
import type { Change, Plan } from "./plan.js";
import type { Reach } from "./reach.js";

// The rules of `gates.selection: capped`.

const DEPTH2_MAX = 80;

export interface Limits {
  /** A module with more direct test importers than this is a hub. */
  hubImporters: number;
  depth1Max: number;
}

interface Rules extends Change, Limits {
  layout: Layout;
  reach: Reach;
}

/** A module, with what depends on it directly. */
interface Module {
  path: string;
  /** Source modules that import it. */
  sources: string[];
  /** Ordinary tests that import it, themselves or through helpers. */
  importers: string[];
  /** Ordinary tests that are named after it. */
  named: string[];
  heavy: string[];
  isHub: boolean;
}

/** Adds the tests of the changed modules and of their importers, to depth 2. `uncounted` tests do not count towards its cap. */
export function followImports(plan: Plan, rules: Rules, uncounted: readonly string[]): void {
  const seen = new Set<string>();
  const levelOf = (paths: readonly string[]): Module[] => {
    const fresh = unique(paths).filter((path) => !seen.has(path));
    for (const path of fresh) seen.add(path);
    return fresh.sort().map((path) => moduleAt(path, rules));
  };
  const changed = levelOf(rules.changed);
  const depth1 = levelOf(changed.flatMap(({ sources }) => sources));
  const depth2 = levelOf(depth1.flatMap(({ sources }) => sources));
  for (const { heavy } of [...changed, ...depth1, ...depth2]) plan.hourly.add(heavy, "heavy");
  addNear(plan, [...changed, ...depth1], rules.depth1Max);
  addDepth2(plan, depth2, uncounted);
}

function addNear(plan: Plan, modules: readonly Module[], depth1Max: number): void {
  const { selected, deferred } = plan;
  let tail = 0;
  const addToTail = (files: readonly string[], reason: string): void => {
    for (const file of files.filter((test) => !selected.has(test))) {
      if (tail++ < depth1Max) selected.add([file], reason);
      else deferred.add([file], `depth-1 tail over ${depth1Max}`);
    }
  };
  for (const module of modules) {
    if (module.isHub) {
      selected.add(module.named, `matches ${module.path}`);
      deferHub(plan, module);
    } else {
      addToTail(module.importers, `imports ${module.path}`);
      addToTail(module.named, `matches ${module.path}`);
    }
  }
}

/** Selects all of the tests at depth 2 or none, because a subset would be arbitrary. */
function addDepth2(plan: Plan, modules: readonly Module[], uncounted: readonly string[]): void {
  const added = modules.flatMap(({ importers, named, isHub }) => (isHub ? named : [...importers, ...named]));
  const hubs = modules.filter(({ isHub }) => isHub);
  const counted = new Set([...plan.selected.keys(), ...added]);
  for (const file of uncounted) counted.delete(file);
  if (counted.size <= DEPTH2_MAX) {
    plan.selected.add(added, "depth 2");
    for (const hub of hubs) deferHub(plan, hub);
  } else plan.hourly.add([...added, ...hubs.flatMap(({ importers }) => importers)], "depth 2");
}

function deferHub({ hubs, deferred }: Plan, { path, importers }: Module): void {
  hubs.push({ module: path, importers: importers.length });
  deferred.add(importers, `imports ${path}`);
}

function moduleAt(path: string, { graph, tests, layout, reach, hubImporters }: Rules): Module {
  const sources: string[] = [];
  // Follow imports through test helpers, and stop at source modules.
  const through = new Set([path]);
  for (const imported of through) {
    for (const importer of graph.importersOf(imported)) {
      if (layout.isSource(importer)) sources.push(importer);
      else through.add(importer);
    }
  }
  const importing = [...through].filter((file) => file !== path && tests.has(file)).sort();
  const named = reach.testsNamedAfter(path);
  const heavy = [...importing, ...named].filter(layout.isHeavy);
  const importers = importing.filter(layout.isOrdinary);
  return {
    path,
    sources,
    importers,
    named: named.filter(layout.isOrdinary),
    heavy,
    isHub: importers.length > hubImporters,
  };
}
