import type { ImportGraph } from "./import-graph.js";

/** The changed files, and everything that imports one of them at any depth. */
export interface Dependents {
  /** The changed files, then each level of importers. */
  nearestFirst: string[];
  /** Which of those files a file imports, nearest first. */
  importsOf(path: string): readonly string[];
  /** These files, and those that they import at any depth. */
  reachedFrom(paths: readonly string[]): Set<string>;
}

export function dependentsOf(changed: readonly string[], graph: ImportGraph): Dependents {
  const imports = new Map<string, string[]>(changed.map((path) => [path, []]));
  for (const path of imports.keys()) {
    for (const importer of graph.importersOf(path).sort()) {
      if (!imports.get(importer)?.push(path)) imports.set(importer, [path]);
    }
  }
  const importsOf = (path: string): string[] => imports.get(path) ?? [];
  return {
    nearestFirst: [...imports.keys()],
    importsOf,
    reachedFrom(paths): Set<string> {
      const reached = new Set(paths);
      for (const path of reached) for (const imported of importsOf(path)) reached.add(imported);
      return reached;
    },
  };
}
