import { posix } from "node:path";
import { groupBy, unique } from "../../base/lists.js";
import type { Layout } from "./layout.js";
import { type Change, Reasons } from "./plan.js";

/** What a change reaches through imports of any depth, through test names, and through the runner's own files. */
export class Reach {
  /** The changed files, then each level of their importers. Each has those of these files that it imports. */
  private readonly imports: Map<string, string[]>;
  private readonly testsByStem: Map<string, string[]>;

  constructor(
    private readonly change: Change,
    private readonly layout: Layout,
  ) {
    this.testsByStem = groupBy(change.tests, (test) => test.replace(/(?:[._](?:test|spec))?\.\w+$/, ""));
    this.imports = new Map(change.changed.map((path) => [path, []]));
    for (const path of this.imports.keys()) {
      for (const importer of change.graph.importersOf(path).sort()) {
        if (!this.imports.get(importer)?.push(path)) this.imports.set(importer, [path]);
      }
    }
  }

  testsNamedAfter(module: string): string[] {
    if (!this.layout.isSource(module) || this.change.tests.has(module)) return [];
    return testStemsOf(module).flatMap((stem) => this.testsByStem.get(stem) ?? []);
  }

  /** Every test that can reach a changed file, nearest first. */
  tests(): Reasons {
    const { tests, runnerFiles } = this.change;
    const reached = new Reasons();
    for (const [path, [imported]] of this.imports) {
      if (tests.has(path) && imported) reached.add([path], `imports ${imported}`);
      // A test that also imports the module gets that reason, at most one level later.
      const onlyNamed = this.testsNamedAfter(path).filter((test) => !this.imports.get(test)?.includes(path));
      reached.add(onlyNamed, `matches ${path}`);
    }
    for (const path of this.imports.keys()) {
      for (const folder of runnerFiles.foldersOf(path)) {
        const inFolder = [...tests].filter((test) => folder === "." || test.startsWith(`${folder}/`));
        reached.add(inFolder.sort(), `loads ${path}`);
      }
    }
    return reached;
  }

  /** The changed files that those tests do not cover, or that the runner may also load for other tests. */
  untested(): string[] {
    const { changed, tests, runnerFiles } = this.change;
    const isFollowed = (path: string): boolean => this.layout.isComplete && runnerFiles.foldersOf(path).length > 0;
    const tested = this.withImports(
      (path) => tests.has(path) || this.testsNamedAfter(path).length > 0 || isFollowed(path),
    );
    const loaded = this.withImports((path) => runnerFiles.isLoaded(path) && !isFollowed(path));
    return changed.filter(
      (path) => !tests.has(path) && (!tested.has(path) || loaded.has(path) || runnerFiles.isLoaded(path)),
    );
  }

  /** The reached files that pass this test, and those that they import at any depth. */
  private withImports(isWanted: (path: string) => boolean): Set<string> {
    const found = new Set([...this.imports.keys()].filter(isWanted));
    for (const path of found) for (const imported of this.imports.get(path) ?? []) found.add(imported);
    return found;
  }
}

/** For src/a/b.ts: test/a/b, test/b, and b beside it. In a workspace, `test` is beside that package's `src`. */
function testStemsOf(module: string): string[] {
  const stem = module.replace(/\.\w+$/, "");
  const [, home = "", inner = stem] = /^((?:.*?\/)??)src\/(.*)$/s.exec(stem) ?? /^()[^/]*\/(.*)$/s.exec(stem) ?? [];
  const { dir, base } = posix.parse(stem);
  const apart = ["test", "tests"].flatMap((folder) => [`${home}${folder}/${inner}`, `${home}${folder}/${base}`]);
  return unique([...apart, stem, posix.join(dir, "__tests__", base)]);
}
