import { posix } from "node:path";
import { isRecord, parsedJson } from "../../base/documents/conform.js";

export type Manifest = Record<string, unknown>;

/** Each package.json of a repository, by its folder. The top is ".". */
export type Packages = ReadonlyMap<string, Manifest>;

export const MANIFEST = /(?:^|\/)package\.json$/;
export const FIXTURE = /(?:^|\/)_*fixtures?_*\//;

export function readPackages(
  files: Iterable<string>,
  read: (path: string) => string | null,
): { packages: Packages; unparsed: string[] } {
  const packages = new Map<string, Manifest>();
  const unparsed: string[] = [];
  for (const path of files) {
    if (!MANIFEST.test(path)) continue;
    const manifest = manifestOf(read(path));
    if (manifest) packages.set(posix.dirname(path), manifest);
    else if (!FIXTURE.test(path)) unparsed.push(path);
  }
  return { packages, unparsed };
}

export function manifestOf(text: string | null): Manifest | null {
  const value = parsedJson(text?.replace(/^\uFEFF/, "") ?? "");
  return isRecord(value) ? value : null;
}

/** The folders that hold a path, nearest first, without the top. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." || folder === path ? [] : [folder, ...foldersAbove(folder)];
}
