import { posix } from "node:path";
import type { ImportGraph } from "./import-graph.js";
import type { Layout } from "./layout.js";

/** The source modules and tests that depend directly on a module. */
export interface DirectDependents {
  module: string;
  /** Source modules that import it. */
  sources: string[];
  /** Tests that import it, themselves or through helpers. */
  importers: string[];
  /** Tests named after it. */
  sameNameTests: string[];
}

/** Gives the tests that are named after a module. */
export function sameNameTestsIn(tests: ReadonlySet<string>, layout: Layout): (module: string) => string[] {
  const byStem = new Map<string, string[]>();
  for (const test of tests) {
    const stem = test.replace(/(?:[._](?:test|spec))?\.\w+$/, "");
    byStem.set(stem, [...(byStem.get(stem) ?? []), test]);
  }
  return (module) =>
    layout.isSource(module) && !tests.has(module) ? testStemsOf(module).flatMap((stem) => byStem.get(stem) ?? []) : [];
}

export function directDependentsIn(
  graph: ImportGraph,
  tests: ReadonlySet<string>,
  layout: Layout,
  sameNameTestsOf: (module: string) => string[],
): (module: string) => DirectDependents {
  return (module) => {
    const sources = new Set<string>();
    // Follow imports through test helpers, and stop at source modules.
    const through = new Set([module]);
    for (const path of through) {
      for (const importer of graph.importersOf(path)) (layout.isSource(importer) ? sources : through).add(importer);
    }
    through.delete(module);
    return {
      module,
      sources: [...sources].sort(),
      importers: [...through].filter((path) => tests.has(path)).sort(),
      sameNameTests: sameNameTestsOf(module),
    };
  };
}

/** For src/a/b.ts: test/a/b, test/b, and b beside it. In a workspace, `test` is beside that package's `src`. */
function testStemsOf(module: string): string[] {
  const stem = module.replace(/\.\w+$/, "");
  const [, home = "", inner = stem] = /^((?:.*?\/)??)src\/(.*)$/s.exec(stem) ?? /^()[^/]*\/(.*)$/s.exec(stem) ?? [];
  const { dir, base } = posix.parse(stem);
  const apart = ["test", "tests"].flatMap((folder) => [`${home}${folder}/${inner}`, `${home}${folder}/${base}`]);
  return [...new Set([...apart, stem, posix.join(dir, "__tests__", base)])];
}
