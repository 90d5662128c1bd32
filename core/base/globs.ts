import picomatch from "picomatch";

export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  // Left to itself, picomatch reads `!docs/a.md` in a list as "or anything else at all".
  const rooted = (glob: string): string => glob.replace(/^!?\/?/, "").replace(/\/$/, "/**");
  const ignore = globs.filter((glob) => glob.startsWith("!")).map(rooted);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(rooted);
  const matches = picomatch(wanted.filter(Boolean), { dot: true, ignore: ignore.filter(Boolean) });
  // Given a second argument, as `filter` would, it answers with an object.
  return (path) => matches(path);
}

/** A folder's name stands for all that is in it, as it does for git. */
export function pathMatcherOf(globs: readonly string[]): (path: string) => boolean {
  return matcherOf(globs.flatMap((glob) => (/[*?]|\/$/.test(glob) ? [glob] : [glob, `${glob}/**`])));
}
