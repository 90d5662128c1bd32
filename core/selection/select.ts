import { CODE_FILE, type ImportGraph } from "./import-graph.js";
import type { Layout } from "./layout.js";
import { type Reach, reachIn } from "./reach.js";

const DEPTH2_MAX = 80;

export interface Choice {
  file: string;
  reason: string;
}

export interface Limits {
  /** A module with more direct test importers than this is a hub. */
  hubImporters: number;
  depth1Max: number;
}

export interface Selection {
  selected: Choice[];
  /** For the hub sweep. */
  deferred: Choice[];
  /** Reached by the change but heavy, or at depth 2 of a wide change. */
  hourly: Choice[];
  hubs: { module: string; importers: number }[];
  /** Changed files that no rule accounts for. */
  unaccounted: string[];
  /** Changed files that call for the whole suite. */
  suite: string[];
  /** For TEAM_EXIT_IDS. Empty means no filter. */
  exitIds: string[];
}

export interface Change {
  /** Deleted files too. */
  changed: readonly string[];
  /** Every test file that exists. */
  tests: ReadonlySet<string>;
  graph: ImportGraph;
  /** The exit ids that the change touches. */
  exitIds: readonly string[] | "all";
}

/** Files with the first reason given for each. */
class Reasons extends Map<string, string> {
  add(files: readonly string[], reason: string): void {
    for (const file of files) if (!this.has(file)) this.set(file, reason);
  }

  without(...others: Reasons[]): Choice[] {
    return [...this].flatMap(([file, reason]) => (others.some((other) => other.has(file)) ? [] : [{ file, reason }]));
  }
}

interface Plan extends Pick<Selection, "hubs"> {
  selected: Reasons;
  deferred: Reasons;
  hourly: Reasons;
}

export function select(change: Change, layout: Layout, limits: Limits): Selection {
  const { tests, exitIds } = change;
  const changed = change.changed.toSorted();
  const plan: Plan = { selected: new Reasons(), deferred: new Reasons(), hourly: new Reasons(), hubs: [] };
  const { selected, deferred, hourly } = plan;
  const ordinary = [...tests].filter((test) => isOrdinary(test, layout)).sort();
  const docsTests = changed.some(layout.isDocs) ? ordinary.filter(layout.isDocsTest) : [];
  const reachOf = reachIn(change.graph, tests, layout);
  const seeds = changed.map(reachOf);

  selected.add(ordinary.filter(layout.isAlways), "always");
  selected.add(
    changed.filter((path) => tests.has(path)),
    "touched",
  );
  followImports(plan, levelsFrom(seeds, reachOf), { layout, limits, uncounted: [...selected.keys(), ...docsTests] });
  selected.add(docsTests, "docs");
  if (tests.has(layout.exitTest) && (exitIds === "all" || exitIds.length > 0)) {
    selected.add([layout.exitTest], "exit ids");
  }

  const mapped = applyMap(selected, changed, ordinary, layout);
  const unaccounted = seeds
    .filter((seed) => !mapped.covered.has(seed.module) && !isAccountedFor(seed, change, layout))
    .map(({ module }) => module);
  const suite = [...mapped.suite, ...(layout.suiteForUnaccounted ? unaccounted : [])];
  if (suite.length > 0) selected.add(ordinary, `suite for ${suite[0]}`);
  return {
    selected: selected.without(),
    deferred: deferred.without(selected),
    hourly: hourly.without(selected, deferred),
    hubs: plan.hubs,
    unaccounted,
    suite,
    exitIds: exitIds === "all" || suite.length > 0 ? [] : [...exitIds],
  };
}

/** Heavy tests and the exit-code test have rules of their own. */
function isOrdinary(test: string, layout: Layout): boolean {
  return test !== layout.exitTest && !layout.isHeavy(test);
}

interface Levels {
  /** The changed modules, then the modules that import them. */
  near: Reach[];
  far: Reach[];
}

function levelsFrom(seeds: Reach[], reachOf: (module: string) => Reach): Levels {
  const seen = new Set(seeds.map(({ module }) => module));
  const beyond = (level: Reach[]): Reach[] => {
    const fresh = [...new Set(level.flatMap(({ sources }) => sources))].filter((module) => !seen.has(module));
    for (const module of fresh) seen.add(module);
    return fresh.sort().map(reachOf);
  };
  const first = beyond(seeds);
  return { near: [...seeds, ...first], far: beyond(first) };
}

interface Rules {
  layout: Layout;
  limits: Limits;
  /** Selected by other rules, and so outside the cap on depth 2. */
  uncounted: readonly string[];
}

function followImports(plan: Plan, { near, far }: Levels, rules: Rules): void {
  const { selected, deferred, hourly } = plan;
  const { depth1Max } = rules.limits;
  let tail = 0;
  const addToTail = (files: readonly string[], reason: string): void => {
    for (const file of files.filter((test) => !selected.has(test))) {
      if (tail++ < depth1Max) selected.add([file], reason);
      else deferred.add([file], `depth-1 tail over ${depth1Max}`);
    }
  };
  for (const reach of near) {
    const { importers, namesakes, isHub } = testsOf(reach, hourly, rules);
    if (isHub) {
      plan.hubs.push({ module: reach.module, importers: importers.length });
      selected.add(namesakes, `matches ${reach.module}`);
      deferred.add(importers, `imports ${reach.module}`);
    } else {
      addToTail(importers, `imports ${reach.module}`);
      addToTail(namesakes, `matches ${reach.module}`);
    }
  }
  followDepth2(plan, far, rules);
}

/** All or nothing: part of a level would be an arbitrary sample. */
function followDepth2({ selected, deferred, hourly, hubs }: Plan, far: Reach[], rules: Rules): void {
  const level = far.map((reach) => ({ module: reach.module, ...testsOf(reach, hourly, rules) }));
  const added = level.flatMap(({ importers, namesakes, isHub }) => (isHub ? namesakes : [...importers, ...namesakes]));
  const counted = new Set([...selected.keys(), ...added]);
  for (const file of rules.uncounted) counted.delete(file);
  const fits = counted.size <= DEPTH2_MAX;
  (fits ? selected : hourly).add(added, "depth 2");
  for (const { module, importers } of level.filter(({ isHub }) => isHub)) {
    if (fits) hubs.push({ module, importers: importers.length });
    (fits ? deferred : hourly).add(importers, fits ? `imports ${module}` : "depth 2");
  }
}

function testsOf(
  reach: Reach,
  hourly: Reasons,
  { layout, limits }: Rules,
): Pick<Reach, "importers" | "namesakes"> & { isHub: boolean } {
  hourly.add([...reach.importers, ...reach.namesakes].filter(layout.isHeavy), "heavy");
  const importers = reach.importers.filter((test) => isOrdinary(test, layout));
  const namesakes = reach.namesakes.filter((test) => isOrdinary(test, layout));
  return { importers, namesakes, isHub: importers.length > limits.hubImporters };
}

function applyMap(
  selected: Reasons,
  changed: readonly string[],
  ordinary: readonly string[],
  layout: Layout,
): { covered: Set<string>; suite: Set<string> } {
  const [covered, suite] = [new Set<string>(), new Set<string>()];
  for (const { covers, tests } of layout.map) {
    const paths = changed.filter(covers);
    if (paths.length === 0) continue;
    if (typeof tests === "function") {
      const files = ordinary.filter(tests);
      // Globs that match no test are a mistake, and account for nothing.
      if (files.length === 0) continue;
      selected.add(files, `mapped from ${paths[0]}`);
    }
    for (const path of paths) covered.add(path);
    if (tests === "suite") for (const path of paths) suite.add(path);
  }
  return { covered, suite };
}

function isAccountedFor({ module, sources, importers, namesakes }: Reach, change: Change, layout: Layout): boolean {
  if (sources.length + importers.length + namesakes.length > 0) return true;
  if (layout.isTest(module) || layout.isDocs(module)) return true;
  if (layout.isSource(module)) return CODE_FILE.test(module);
  const hasExitIds = change.exitIds === "all" || change.exitIds.length > 0;
  return hasExitIds && (layout.isExitScript(module) || module === layout.exitContract);
}
