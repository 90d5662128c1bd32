export interface ChangedLine {
  file: string;
  /** In the new version; for a removed line, where it was. */
  line: number;
  text: string;
  added: boolean;
}

/** Makes git print every changed line in one form, whatever the user's configuration and attributes say. */
export const PLAIN_PATCH = [
  ...["--patch", "--unified=0", "--text", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv"],
  ...["--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"],
];

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** In a merge's combined patch, a line counts as added when no parent has it. */
export function changedLinesOf(patch: string): ChangedLine[] {
  const lines: ChangedLine[] = [];
  let [file, line, parents] = ["", 0, 0];
  for (const text of patch.split("\n")) {
    const hunk = text.startsWith("@@") ? /^@(@+) [^+]*\+(\d+)/.exec(text) : null;
    if (hunk) [parents, line] = [hunk[1]?.length ?? 1, Number(hunk[2])];
    else if (text.startsWith("diff ")) parents = 0;
    else if (parents === 0) file = /^(?:---|\+\+\+) (?!\/dev\/null)/.test(text) ? pathOf(text.slice(4)).slice(2) : file;
    else if (!text.startsWith("\\")) {
      const marks = text.slice(0, parents);
      const [added, removed] = [marks === "+".repeat(parents), marks.includes("-")];
      if (added || removed) lines.push({ file, line, text: text.slice(parents), added });
      if (!removed) line += 1;
    }
  }
  return lines;
}

/** The names that `--raw` lists as added, or renamed to. In a merge, those that no parent has. */
export function newPathsOf(patch: string): string[] {
  return [...patch.matchAll(/^:[:\da-f .]+ [ACR]+\d*\t(?:[^\t\n]*\t)?([^\n]*)/gm)].map(([, name = ""]) => pathOf(name));
}

/** Git ends a name that has spaces with a tab, and quotes an unusual one as C does. */
function pathOf(header: string): string {
  const name = header.replace(/\t$/, "");
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}
