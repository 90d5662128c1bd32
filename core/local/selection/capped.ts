import type { DirectDependents } from "./direct-dependents.js";
import type { Layout } from "./layout.js";
import type { Plan, Reasons } from "./plan.js";

// The rules of `gates.selection: capped`.

const DEPTH2_MAX = 80;

export interface Limits {
  /** A module with more direct test importers than this is a hub. */
  hubImporters: number;
  depth1Max: number;
}

/** Heavy tests and the exit-code test have rules of their own. */
export function isOrdinary(test: string, layout: Layout): boolean {
  return test !== layout.exitTest && !layout.isHeavy(test);
}

interface Levels {
  /** The changed modules, then the modules that import them. */
  near: DirectDependents[];
  far: DirectDependents[];
}

export function levelsFrom(
  changed: DirectDependents[],
  directDependentsOf: (module: string) => DirectDependents,
): Levels {
  const seen = new Set(changed.map(({ module }) => module));
  const nextLevel = (level: DirectDependents[]): DirectDependents[] => {
    const fresh = [...new Set(level.flatMap(({ sources }) => sources))].filter((module) => !seen.has(module));
    for (const module of fresh) seen.add(module);
    return fresh.sort().map(directDependentsOf);
  };
  const first = nextLevel(changed);
  return { near: [...changed, ...first], far: nextLevel(first) };
}

interface Rules {
  layout: Layout;
  limits: Limits;
  /** Tests selected by other rules. They do not count towards `DEPTH2_MAX`. */
  uncounted: readonly string[];
}

export function followImports(plan: Plan, { near, far }: Levels, rules: Rules): void {
  const { selected, deferred, hourly } = plan;
  const { depth1Max } = rules.limits;
  let tail = 0;
  const addToTail = (files: readonly string[], reason: string): void => {
    for (const file of files.filter((test) => !selected.has(test))) {
      if (tail++ < depth1Max) selected.add([file], reason);
      else deferred.add([file], `depth-1 tail over ${depth1Max}`);
    }
  };
  for (const direct of near) {
    const { importers, sameNameTests, isHub } = testsOf(direct, hourly, rules);
    if (isHub) {
      plan.hubs.push({ module: direct.module, importers: importers.length });
      selected.add(sameNameTests, `matches ${direct.module}`);
      deferred.add(importers, `imports ${direct.module}`);
    } else {
      addToTail(importers, `imports ${direct.module}`);
      addToTail(sameNameTests, `matches ${direct.module}`);
    }
  }
  followDepth2(plan, far, rules);
}

/** Selects all of the tests at depth 2 or none, because a subset would be arbitrary. */
function followDepth2({ selected, deferred, hourly, hubs }: Plan, far: DirectDependents[], rules: Rules): void {
  const level = far.map((direct) => ({ module: direct.module, ...testsOf(direct, hourly, rules) }));
  const added = level.flatMap(({ importers, sameNameTests, isHub }) =>
    isHub ? sameNameTests : [...importers, ...sameNameTests],
  );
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
  direct: DirectDependents,
  hourly: Reasons,
  { layout, limits }: Rules,
): Pick<DirectDependents, "importers" | "sameNameTests"> & { isHub: boolean } {
  hourly.add([...direct.importers, ...direct.sameNameTests].filter(layout.isHeavy), "heavy");
  const importers = direct.importers.filter((test) => isOrdinary(test, layout));
  const sameNameTests = direct.sameNameTests.filter((test) => isOrdinary(test, layout));
  return { importers, sameNameTests, isHub: importers.length > limits.hubImporters };
}
