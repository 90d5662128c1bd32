import { dirname, join, relative } from "node:path";
import type { PathsMatcher } from "get-tsconfig";
import { onceEach } from "../../base/once.js";
import type { Aliases } from "../selection/import-graph.js";

const CONFIG = /(?:^|\/)[tj]sconfig(?:\.[\w.-]+)?\.json$/;

/**
 * Resolves a specifier with the nearest folder's tsconfig files that match it. Every one in that folder is tried, since
 * `paths` is often in a tsconfig.app.json or a tsconfig.test.json.
 * They are parsed on first use, so read `unparsed` last.
 */
export async function pathAliases(
  root: string,
  files: Iterable<string>,
): Promise<{ aliases: Aliases; unparsed: string[] }> {
  const unparsed: string[] = [];
  const configs = [...files].filter((path) => CONFIG.test(path));
  if (configs.length === 0) return { aliases: () => [], unparsed };

  const { createPathsMatcher, parseTsconfig } = await import("get-tsconfig");
  const matcherOf = (config: string): PathsMatcher[] => {
    try {
      const path = join(root, config);
      const matcher = createPathsMatcher({ path, config: parseTsconfig(path) });
      return matcher ? [matcher] : [];
    } catch {
      unparsed.push(config);
      return [];
    }
  };

  type Lookup = (specifier: string) => string[];
  const lookupIn: (folder: string) => Lookup = onceEach((folder): Lookup => {
    const above: Lookup = folder === "." ? () => [] : lookupIn(dirname(folder));
    const own = configs.filter((config) => dirname(config) === folder).flatMap(matcherOf);
    if (own.length === 0) return above;
    return onceEach((specifier) => {
      const targets = new Set(own.flatMap((matcher) => matcher(specifier)));
      return targets.size > 0 ? [...targets].map((target) => relative(root, target)) : above(specifier);
    });
  });
  return { aliases: (file, specifier) => lookupIn(dirname(file))(specifier), unparsed };
}
