import { posix } from "node:path";
import { resolveExports, resolveImports } from "resolve-pkg-maps";
import { isRecord } from "../../base/documents/conform.js";
import { onceEach } from "../../base/once.js";
import { IMPLIED_EXTENSION, type PackageImports } from "./import-graph.js";
import { foldersAbove, type Packages } from "./packages.js";

const BARE = /^((?:@[^/]+\/)?[^/]+)\/?(.*)$/s;
const BUILD_FOLDERS = /^(?:(?:dist|build|lib|out|esm?|cjs|umd|types)\/)+(?:src\/)?/;
const ENDINGS = ["", "/index"].flatMap((index) =>
  ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"].map((extension) => `${index}.${extension}`),
);

/**
 * Resolves the names of the repository's own packages, and `#imports`. It works from the manifests alone, since the
 * packages may be neither installed nor built, and the file that an import named may just have been deleted.
 */
export function packageImports(packages: Packages, files: ReadonlySet<string>): PackageImports {
  const foldersByName = new Map<unknown, string[]>();
  for (const [folder, { name }] of packages) foldersByName.set(name, [...(foldersByName.get(name) ?? []), folder]);
  const exists = (path: string): boolean => files.has(path) || ENDINGS.some((ending) => files.has(path + ending));

  /** Maps a built file to the source file of the same name, or to its whole package if there is none. */
  function sourcesOf(folder: string, targets: readonly string[]): string[] {
    const paths = targets.flatMap((target) => {
      const stem = posix.normalize(target).replace(IMPLIED_EXTENSION, "");
      const name = stem.replace(BUILD_FOLDERS, "");
      return [target, stem, `src/${name}`, ...(name === stem ? [] : [name])].map((path) => posix.join(folder, path));
    });
    return [...new Set(paths.some(exists) ? paths : [...paths, posix.join(folder, "**")])];
  }

  const entriesIn = onceEach((folder: string) =>
    onceEach((subpath: string): string[] => {
      const manifest = packages.get(folder);
      if (!manifest) return [];
      const exported = attempt(() => resolveExports(everyCondition(manifest.exports, "."), subpath, []));
      const plain = subpath ? [subpath] : stringsIn([manifest.source, manifest.module, manifest.main ?? "index"]);
      return sourcesOf(folder, exported.length > 0 ? exported : plain);
    }),
  );

  function named(specifier: string): string[] {
    const [, name = "", subpath = ""] = BARE.exec(specifier) ?? [];
    return foldersByName.get(name)?.flatMap((folder) => entriesIn(folder)(subpath)) ?? [];
  }

  return {
    entriesOf: (folder) => (packages.has(folder) ? entriesIn(folder)("") : []),
    resolve(file, specifier): string[] {
      if (!specifier.startsWith("#")) return named(specifier);
      const folder = foldersAbove(file).find((above) => packages.has(above)) ?? ".";
      const targets = attempt(() => resolveImports(everyCondition(packages.get(folder)?.imports, "#"), specifier, []));
      const own = targets.filter((target) => target.startsWith("."));
      return [...(own.length > 0 ? sourcesOf(folder, own) : []), ...targets.flatMap(named)];
    },
  };
}

/** Which conditions a test runner sets is not known, so each subpath gets the targets of all of them. */
function everyCondition(map: unknown, prefix: "." | "#"): Record<string, string[]> {
  const subpaths = isRecord(map) ? Object.entries(map).filter(([key]) => key.startsWith(prefix)) : [];
  if (subpaths.length === 0) return { ".": stringsIn(map) };
  return Object.fromEntries(subpaths.map(([key, value]) => [key, stringsIn(value)]));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** The resolver throws for a specifier that the map does not hold. */
function attempt(resolve: () => string[]): string[] {
  try {
    return resolve();
  } catch {
    return [];
  }
}
