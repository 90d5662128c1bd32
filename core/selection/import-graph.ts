import { posix } from "node:path";
import picomatch from "picomatch";

export const CODE_FILE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const IMPLIED_EXTENSION = /\.(?:d\.[cm]?ts|[cm]?[jt]s|[jt]sx|json)$/;
const RELATIVE = /^\.\.?(?:\/|$)/;

/** The project paths that a bare specifier may stand for in a file, by tsconfig `paths` and `baseUrl`. */
export type Aliases = (file: string, specifier: string) => readonly string[];

/**
 * Who imports what. Edges are kept by the path as it was written and resolved only when asked for,
 * so a deleted module still has its importers, and most edges are never resolved at all.
 */
export class ImportGraph {
  private readonly byTarget = new Map<string, string[]>();
  private readonly templates: { matches(path: string): boolean; file: string }[] = [];

  constructor(
    private readonly files: ReadonlySet<string>,
    private readonly aliases: Aliases,
  ) {}

  add(file: string, specifiers: readonly string[]): void {
    const folder = posix.dirname(file);
    for (const written of specifiers) {
      const specifier = written.replace(/\?.*/, "");
      if (RELATIVE.test(specifier)) this.link(file, posix.join(folder, specifier.replace(/(^|\/)\.\.?$/, "$&/")));
      else for (const target of this.aliases(file, specifier)) this.link(file, target);
    }
  }

  importersOf(path: string): string[] {
    const spellings = this.spellingsOf(path);
    return [
      ...spellings.flatMap((spelling) => this.byTarget.get(spelling) ?? []),
      ...this.templates.filter(({ matches }) => spellings.some(matches)).map(({ file }) => file),
    ];
  }

  private link(file: string, written: string): void {
    const target = written.endsWith("/") ? posix.join(written, "index") : written;
    if (target.includes("*")) {
      const isMatch = picomatch(target.replace(/[^\w*/.-]/g, "\\$&"), { dot: true });
      this.templates.push({ matches: (path) => isMatch(path), file });
    } else if (!this.byTarget.get(target)?.push(file)) this.byTarget.set(target, [file]);
  }

  private spellingsOf(path: string): string[] {
    const stem = path.replace(IMPLIED_EXTENSION, "");
    if (stem === path) return [path];
    const compiled = stem + path.slice(stem.length).replace(/^(?:\.d)?\.([cm]?)ts/, ".$1js");
    const spellings = [path, stem, compiled, ...(path.endsWith("x") ? [`${stem}.js`] : [])];
    const folder = posix.dirname(path);
    // A file beside the folder, with the same name, is found before the folder's index.
    const hidden = ["ts", "tsx", "js", "jsx"].some((extension) => this.files.has(`${folder}.${extension}`));
    return [...new Set(posix.basename(stem) === "index" && !hidden ? [...spellings, folder] : spellings)];
  }
}
