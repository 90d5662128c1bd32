import { posix } from "node:path";
import { IMPLIED_EXTENSION } from "./import-graph.js";
import { MANIFEST } from "./packages.js";

const CONFIG = /(?:^|\/)(?:vite|vitest|jest)\.(?:[\w-]+\.)?(?:config|workspace)\.[\w.]+$/;
const SETUP_OPTION = /\b(?:setupFiles(?:AfterEnv)?|globalSetup|globalTeardown)["']?\s*:\s*(\[[^\]]*\]|.*)/g;
const MOCK = /(?:^|\/)__mocks__\//;

/** Files that a test runner loads although no test imports them. */
export interface RunnerFiles {
  isLoaded(path: string): boolean;
  /** For a runner's configuration or setup file, the folders whose tests all load it. */
  foldersOf(path: string): string[];
}

export function runnerFilesIn(files: Iterable<string>, read: (path: string) => string | null): RunnerFiles {
  const folders = new Map<string, string[]>();
  const stemOf = (path: string): string => path.replace(IMPLIED_EXTENSION, "");
  for (const config of files) {
    const isConfig = CONFIG.test(config);
    if (!isConfig && !MANIFEST.test(config)) continue;
    const folder = posix.dirname(config);
    const setups = [...(read(config) ?? "").matchAll(SETUP_OPTION)]
      .flatMap(([, value = ""]) => value.match(/"[^"]+"|'[^']+'/g) ?? [])
      .map((quoted) => posix.join(folder, quoted.slice(1, -1).replace("<rootDir>", ".")));
    for (const stem of [...(isConfig ? [config] : []), ...setups].map(stemOf)) {
      folders.set(stem, [...(folders.get(stem) ?? []), folder]);
    }
  }
  return {
    isLoaded: (path) => MOCK.test(path) || folders.has(stemOf(path)),
    foldersOf: (path) => folders.get(stemOf(path)) ?? [],
  };
}
