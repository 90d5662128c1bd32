import { posix } from "node:path";
import picomatch from "picomatch";
import { COMPONENT_FILE } from "./components.js";

export const CODE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
export const IMPLIED_EXTENSION = /\.(?:d\.[cm]?ts|[cm]?[jt]s|[jt]sx|json|vue)$/;
const RELATIVE = /^\.\.?(?:\/|$)/;

/** The project paths that a bare specifier may stand for in a file, by tsconfig `paths` and `baseUrl`. */
export type Aliases = (file: string, specifier: string) => readonly string[];

/** The project paths that an import may stand for, by the repository's package.json files. */
export interface PackageImports {
  resolve: Aliases;
  /** What importing a folder loads, when it is a package's. */
  entriesOf(folder: string): readonly string[];
}

const NO_PACKAGES: PackageImports = { resolve: () => [], entriesOf: () => [] };

/**
 * Which files import which. Imports are stored as written and resolved on demand, so the importers of a deleted module
 * can still be found, and most imports never need resolving.
 */
export class ImportGraph {
  private readonly byTarget = new Map<string, string[]>();
  private readonly templates = new Map<string, { matches(path: string): boolean; files: Set<string> }>();

  constructor(
    private readonly files: ReadonlySet<string>,
    private readonly aliases: Aliases,
    private readonly packages: PackageImports = NO_PACKAGES,
  ) {}

  add(file: string, specifiers: readonly string[]): void {
    const folder = posix.dirname(file);
    for (const written of specifiers) {
      const specifier = written.replace(/\?.*/, "");
      const isRelative = RELATIVE.test(specifier);
      const targets = isRelative
        ? [posix.join(folder, specifier.replace(/(^|\/)\.\.?$/, "$&/"))]
        : this.aliases(file, specifier);
      for (const target of targets) {
        this.link(file, target);
        for (const entry of this.packages.entriesOf(target.replace(/\/$/, ""))) this.link(file, entry);
      }
      if (!isRelative) for (const target of this.packages.resolve(file, specifier)) this.link(file, target);
    }
  }

  importersOf(path: string): string[] {
    const spellings = this.spellingsOf(path);
    return [
      ...spellings.flatMap((spelling) => this.byTarget.get(spelling) ?? []),
      ...[...this.templates.values()].flatMap(({ matches, files }) => (spellings.some(matches) ? [...files] : [])),
    ];
  }

  private link(file: string, written: string): void {
    const target = written.endsWith("/") ? posix.join(written, "index") : written;
    if (target.includes("*")) {
      if (this.templates.get(target)?.files.add(file)) return;
      const isMatch = picomatch(target.replace(/[^\w*/.-]/g, "\\$&"), { dot: true });
      // Importing a whole package counts as importing its code, but not its package.json or other files.
      const isPackage = posix.basename(target) === "**";
      const matches = (path: string): boolean =>
        isMatch(path) && (!isPackage || CODE_FILE.test(path) || COMPONENT_FILE.test(path));
      this.templates.set(target, { matches, files: new Set([file]) });
    } else if (!this.byTarget.get(target)?.push(file)) this.byTarget.set(target, [file]);
  }

  private spellingsOf(path: string): string[] {
    const stem = path.replace(IMPLIED_EXTENSION, "");
    if (stem === path) return [path];
    const compiled = stem + path.slice(stem.length).replace(/^(?:\.d)?\.([cm]?)ts/, ".$1js");
    const spellings = [path, stem, compiled, ...(path.endsWith("x") ? [`${stem}.js`] : [])];
    const folder = posix.dirname(path);
    // A file beside the folder, with the same name, is found before the folder's index.
    const isShadowed = ["ts", "tsx", "js", "jsx"].some((extension) => this.files.has(`${folder}.${extension}`));
    return [...new Set(posix.basename(stem) === "index" && !isShadowed ? [...spellings, folder] : spellings)];
  }
}
