// Reads trailers as `git log --format=%(trailers)` of git 2.56 does with no configuration. Git's white
// space is only space, tab, CR and LF, so `trim()` and `\s` would both disagree with it.

export interface Trailer {
  key: string;
  value: string;
  /** The index of its first line in the message. */
  index: number;
}

const SCISSORS = "# ------------------------ >8 ------------------------";
const BLANK = /^[ \t\r]*$/;
const INDENTED = /^[ \t\r]/;
const KEY = /^([A-Za-z0-9-]+)(?::(?!\/\/)|[ \t]+:)/;
const WRITTEN_BY_GIT = /^(Signed-off-by: |\(cherry picked from commit )/;

export function trailersOf(message: string): Trailer[] {
  const lines = consideredLines(message);
  const trailers: Trailer[] = [];
  let open: Trailer | undefined;
  for (let index = blockStart(lines); index < lines.length; index += 1) {
    const line = lines[index] ?? "";
    if (open && (line === "" || INDENTED.test(line))) {
      open.value += `\n${line}`;
      continue;
    }
    const [prefix, key] = KEY.exec(line) ?? [];
    open = prefix && key ? { key, value: line.slice(prefix.length), index } : undefined;
    if (open) trailers.push(open);
  }
  for (const trailer of trailers) trailer.value = trimmed(trailer.value).replace(/\n[ \t\r\n]*/g, " ");
  return trailers;
}

/**
 * A fast path: the last paragraph's lines if all are simple trailers, as in nearly every signed commit. If it
 * returns nothing, the message may still have trailers, so call `trailersOf`.
 */
export function plainTrailerLines(message: string): string[] {
  const gap = message.lastIndexOf("\n\n");
  if (gap <= 0 || /^[ \t\r\n]/.test(message) || message.includes("\0") || message.includes(SCISSORS)) return [];
  const lines = message.slice(gap + 2, message.endsWith("\n") ? -1 : undefined).split("\n");
  return lines.every((line) => /^[A-Za-z0-9-]+: /.test(line)) ? lines : [];
}

/** The lines before any NUL or git's scissors line, without trailing `#` comments and a `Conflicts:` list. */
function consideredLines(message: string): string[] {
  const nul = message.indexOf("\0");
  const lines = (nul < 0 ? message : message.slice(0, nul)).split("\n");
  const scissors = lines.indexOf(SCISSORS);
  if (scissors >= 0 && scissors < lines.length - 1) lines.splice(scissors, lines.length, "");

  const first = lines.findIndex((line) => !BLANK.test(line));
  let closing = -1;
  let inConflicts = false;
  for (let index = Math.max(first, 0); index < lines.length; index += 1) {
    const line = lines[index] ?? "";
    const conflicts = line === "Conflicts:" && index < lines.length - 1;
    if (conflicts || line === "" || line.startsWith("#")) {
      inConflicts ||= conflicts;
      if (closing < 0 && index > first) closing = index;
    } else if (closing >= 0 && !(inConflicts && line.startsWith("\t"))) {
      [closing, inConflicts] = [-1, false];
    }
  }
  return closing < 0 ? lines : lines.slice(0, closing);
}

/** Where the trailer block begins, or the end of the lines when there is none. */
function blockStart(lines: readonly string[]): number {
  const subject = lines.findIndex((line) => !BLANK.test(line));
  let [trailers, prose, indented] = [0, 0, 0];
  let lenient = false;
  for (let index = lines.length - 1; index > subject; index -= 1) {
    const line = lines[index] ?? "";
    if (BLANK.test(line)) {
      if (trailers + prose + indented === 0) continue;
      prose += indented;
      const isBlock = trailers > 0 && (prose === 0 || (lenient && trailers * 3 >= prose));
      return isBlock ? index + 1 : lines.length;
    }
    if (INDENTED.test(line)) {
      indented += 1;
      continue;
    }
    const byGit = WRITTEN_BY_GIT.test(line);
    lenient ||= byGit;
    if (byGit || KEY.test(line)) trailers += 1;
    else prose += indented + (line.startsWith("#") ? 0 : 1);
    indented = 0;
  }
  return lines.length;
}

function trimmed(value: string): string {
  let end = value.length;
  while (end > 0 && " \t\r\n".includes(value.charAt(end - 1))) end -= 1;
  return value.slice(0, end).replace(/^[ \t\r\n]+/, "");
}
