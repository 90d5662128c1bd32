import { followImports, isOrdinary, type Limits, levelsFrom } from "./capped.js";
import { type Dependents, dependentsOf } from "./dependents.js";
import { directDependentsIn, sameNameTestsIn } from "./direct-dependents.js";
import type { ImportGraph } from "./import-graph.js";
import type { Layout } from "./layout.js";
import { type Choice, type Plan, Reasons } from "./plan.js";
import type { RunnerFiles } from "./runner-files.js";

export interface Selection {
  selected: Choice[];
  /** For the hub sweep. */
  deferred: Choice[];
  /** Reached by the change but heavy, deeper than depth 2, or at depth 2 of a wide change. */
  hourly: Choice[];
  hubs: Plan["hubs"];
  /** Changed files that reach no test, or that a runner loads without an import. */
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
  runnerFiles: RunnerFiles;
  /** The exit ids that the change touches. */
  exitIds: readonly string[] | "all";
}

export function select(change: Change, layout: Layout, limits: Limits): Selection {
  const { tests, graph, exitIds } = change;
  const changed = change.changed.toSorted();
  const plan: Plan = { selected: new Reasons(), deferred: new Reasons(), hourly: new Reasons(), hubs: [] };
  const { selected, deferred, hourly } = plan;
  const eligible = [...tests].filter((test) => layout.isComplete || isOrdinary(test, layout)).sort();
  const docsTests = changed.some(layout.isDocs) ? eligible.filter(layout.isDocsTest) : [];
  const sameNameTestsOf = sameNameTestsIn(tests, layout);
  const dependents = dependentsOf(changed, graph);
  const reached = testsAmong(dependents, change, sameNameTestsOf);

  selected.add(eligible.filter(layout.isAlways), "always");
  selected.add(
    changed.filter((path) => tests.has(path)),
    "touched",
  );
  if (!layout.isComplete) {
    const directDependentsOf = directDependentsIn(graph, tests, layout, sameNameTestsOf);
    const levels = levelsFrom(changed.map(directDependentsOf), directDependentsOf);
    followImports(plan, levels, { layout, limits, uncounted: [...selected.keys(), ...docsTests] });
  }
  for (const [file, reason] of reached) (layout.isComplete ? selected : hourly).add([file], reason);
  selected.add(docsTests, "docs");
  const runsExitTest = tests.has(layout.exitTest) && (exitIds === "all" || exitIds.length > 0);
  if (runsExitTest) selected.add([layout.exitTest], "exit ids");

  const mapped = applyMap(selected, changed, eligible, layout);
  const isTested = testedAmong(dependents, change, layout, sameNameTestsOf);
  const hasRule = (path: string): boolean =>
    mapped.covered.has(path) ||
    (docsTests.length > 0 && layout.isDocs(path)) ||
    (runsExitTest && (layout.isExitScript(path) || path === layout.exitContract));
  const unaccounted = changed.filter((path) => !isTested(path) && !hasRule(path));
  const suite = [...mapped.suite, ...(layout.suiteForUnaccounted ? unaccounted : [])];
  if (suite.length > 0) selected.add(eligible, `suite for ${suite[0]}`);
  const runsEveryExit = suite.length > 0 || (layout.isComplete && reached.has(layout.exitTest));
  return {
    selected: selected.without(),
    deferred: deferred.without(selected),
    hourly: suite.length > 0 && layout.hasSuite ? [] : hourly.without(selected, deferred),
    hubs: plan.hubs,
    unaccounted,
    suite,
    exitIds: exitIds === "all" || runsEveryExit ? [] : [...exitIds],
  };
}

type SameNameTests = (module: string) => string[];

/** Every test that can reach a changed file, nearest first. */
function testsAmong(dependents: Dependents, { tests, runnerFiles }: Change, sameNameTestsOf: SameNameTests): Reasons {
  const reached = new Reasons();
  for (const path of dependents.nearestFirst) {
    const [imported] = dependents.importsOf(path);
    if (tests.has(path) && imported) reached.add([path], `imports ${imported}`);
    // A test that also imports the module gets that reason, at most one level later.
    reached.add(
      sameNameTestsOf(path).filter((test) => !dependents.importsOf(test).includes(path)),
      `matches ${path}`,
    );
  }
  for (const path of dependents.nearestFirst) {
    for (const folder of runnerFiles.foldersOf(path)) {
      reached.add([...tests].filter((test) => folder === "." || test.startsWith(`${folder}/`)).sort(), `loads ${path}`);
    }
  }
  return reached;
}

/** Whether the selected tests cover a changed file. They do not if the runner may also load it for other tests. */
function testedAmong(
  dependents: Dependents,
  { tests, runnerFiles }: Change,
  layout: Layout,
  sameNameTestsOf: SameNameTests,
): (path: string) => boolean {
  const { nearestFirst, reachedFrom } = dependents;
  const isFollowed = (path: string): boolean => layout.isComplete && runnerFiles.foldersOf(path).length > 0;
  const tested = reachedFrom(
    nearestFirst.filter((path) => tests.has(path) || sameNameTestsOf(path).length > 0 || isFollowed(path)),
  );
  const loadedByRunner = reachedFrom(nearestFirst.filter((path) => runnerFiles.isLoaded(path) && !isFollowed(path)));
  return (path) => tests.has(path) || (tested.has(path) && !loadedByRunner.has(path) && !runnerFiles.isLoaded(path));
}

function applyMap(
  selected: Reasons,
  changed: readonly string[],
  eligible: readonly string[],
  layout: Layout,
): { covered: Set<string>; suite: Set<string> } {
  const [covered, suite] = [new Set<string>(), new Set<string>()];
  for (const { covers, tests } of layout.map) {
    const paths = changed.filter(covers);
    if (paths.length === 0) continue;
    if (typeof tests === "function") {
      const files = eligible.filter(tests);
      // Globs that match no test are a mistake, so the paths still count as unaccounted for.
      if (files.length === 0) continue;
      selected.add(files, `mapped from ${paths[0]}`);
    }
    for (const path of paths) covered.add(path);
    if (tests === "suite") for (const path of paths) suite.add(path);
  }
  return { covered, suite };
}
