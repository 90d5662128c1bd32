import { mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Script } from "node:vm";

type Require = (id: string) => ReturnType<NodeJS.Require>;

/**
 * A `require` for the built files in `folder` that reuses what V8 compiled in an earlier run, which Node 20 cannot do.
 * The cache is kept in that folder, so whoever can change it could also change the code.
 */
export function cachingRequire(folder: string, cacheName: string): Require {
  const modules = new Map<string, { exports: unknown }>();
  const unsaved = new Map<string, Script>();
  // V8 compiles a function when it is first called, so there is most to save at the end.
  process.once("exit", () => ignoringErrors(() => unsaved.forEach(save)));

  function compile(id: string): Script {
    const filename = `${folder}${id.slice(1)}`;
    // V8 checks its own version and flags, but of the source only its length.
    const cache = `${folder}/.cache/${process.version}-${cacheName}/${id}-${statSync(filename).mtimeMs}`;
    const cachedData = ignoringErrors(() => readFileSync(cache));
    const source = `(function (module, require, __dirname) {${readFileSync(filename)}\n})`;
    const script = new Script(source, { filename, cachedData });
    if (!cachedData || script.cachedDataRejected) unsaved.set(cache, script);
    return script;
  }

  return function load(id) {
    if (!id.startsWith("./")) return require(id);
    if (!modules.has(id)) {
      const loading = { exports: {} };
      compile(id).runInThisContext()(loading, load, folder);
      modules.set(id, loading);
    }
    return modules.get(id)?.exports;
  };
}

/** Renamed into place, so that another process never reads half a file. */
function save(script: Script, cache: string): void {
  const draft = `${cache}.${process.pid}`;
  mkdirSync(dirname(cache), { recursive: true });
  writeFileSync(draft, script.createCachedData());
  renameSync(draft, cache);
}

/** A cache that is missing, or cannot be written, only makes the start slower. */
function ignoringErrors<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
