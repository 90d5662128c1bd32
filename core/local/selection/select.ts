import { matcherOf } from "../../base/globs.js";
import { followImports, type Limits } from "./capped.js";
import type { Layout } from "./layout.js";
import { type Change, type Choice, type Plan, Reasons } from "./plan.js";
import { Reach } from "./reach.js";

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

export function select(unsorted: Change, layout: Layout, limits: Limits): Selection {
  const change = { ...unsorted, changed: unsorted.changed.toSorted() };
  const { changed, tests, exitIds } = change;
  const { gates, isComplete, exitTest } = layout;
  const plan: Plan = { selected: new Reasons(), deferred: new Reasons(), hourly: new Reasons(), hubs: [] };
  const { selected, deferred, hourly } = plan;
  const eligible = [...tests].filter(layout.isOrdinary).sort();
  const touched = changed.filter((path) => tests.has(path));
  const docs = changed.filter(matcherOf(gates.docs));
  const docsTests = docs.length > 0 ? eligible.filter(matcherOf(gates["docs-tests"])) : [];
  const runsExitTest = tests.has(exitTest) && (exitIds === "all" || exitIds.length > 0);
  const reach = new Reach(change, layout);
  const reached = reach.tests();

  selected.add(eligible.filter(matcherOf(gates.always)), "always");
  selected.add(touched, "touched");
  if (!isComplete) followImports(plan, { ...change, ...limits, layout, reach }, [...selected.keys(), ...docsTests]);
  for (const [file, reason] of reached) (isComplete ? selected : hourly).add([file], reason);
  selected.add(docsTests, "docs");
  if (runsExitTest) selected.add([exitTest], "exit ids");
  const mapped = applyMap(selected, changed, eligible, layout);

  const covered = new Set([
    ...mapped.covered,
    ...(docsTests.length > 0 ? docs : []),
    ...(runsExitTest ? [layout.exitContract, ...changed.filter(layout.isExitScript)] : []),
  ]);
  const unaccounted = reach.untested().filter((path) => !covered.has(path));
  const suite = [...mapped.suite, ...(gates.unaccounted === "suite" ? unaccounted : [])];
  if (suite.length > 0) selected.add(eligible, `suite for ${suite[0]}`);
  const runsEveryExit = exitIds === "all" || suite.length > 0 || (isComplete && reached.has(exitTest));
  return {
    selected: selected.without(),
    deferred: deferred.without(selected),
    hourly: suite.length > 0 && gates.suite !== undefined ? [] : hourly.without(selected, deferred),
    hubs: plan.hubs,
    unaccounted,
    suite,
    exitIds: runsEveryExit ? [] : [...exitIds],
  };
}

/** Selects the tests that `gates.map` gives. Returns the changed paths that it covers, and those that need the suite. */
function applyMap(
  selected: Reasons,
  changed: readonly string[],
  eligible: readonly string[],
  { gates }: Layout,
): { covered: Set<string>; suite: Set<string> } {
  const [covered, suite] = [new Set<string>(), new Set<string>()];
  for (const [glob, tests = []] of Object.entries(gates.map)) {
    const paths = changed.filter(matcherOf([glob]));
    if (typeof tests === "string") for (const path of paths) suite.add(path);
    else if (paths.length > 0 && tests.length > 0) {
      const files = eligible.filter(matcherOf(tests));
      // Globs that match no test are a mistake, so the paths still count as unaccounted for.
      if (files.length === 0) continue;
      selected.add(files, `mapped from ${paths[0]}`);
    }
    for (const path of paths) covered.add(path);
  }
  return { covered, suite };
}
