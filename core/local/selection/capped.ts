import type { Layout } from "./layout.js";
import type { Plan, Reasons } from "./plan.js";
import type { Reach } from "./reach.js";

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
  near: Reach[];
  far: Reach[];
}

export function levelsFrom(seeds: Reach[], reachOf: (module: string) => Reach): Levels {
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
