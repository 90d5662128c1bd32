import picomatch from "picomatch";

export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  // In a list, picomatch takes `!docs/a.md` to match every other path, so negated globs go in `ignore`.
  const rooted = (glob: string): string => glob.replace(/^!?(\.?\/)?/, "").replace(/\/$/, "/**");
  const ignore = globs.filter((glob) => glob.startsWith("!")).map(rooted);
  const wanted = globs.filter((glob) => !glob.startsWith("!")).map(rooted);
  // Without the `s` flag, `**` would not match a name that has a line break in it.
  const matches = picomatch(wanted.filter(Boolean), { dot: true, flags: "s", ignore: ignore.filter(Boolean) });
  // With a second argument, which `Array.filter` would pass, picomatch returns an object instead of a boolean.
  return (path) => matches(path);
}

/** Like `matcherOf`, but a folder's name also matches everything in that folder, as in git. */
export function pathMatcherOf(globs: readonly string[]): (path: string) => boolean {
  return matcherOf(globs.flatMap((glob) => (/[*?]|\/$/.test(glob) ? [glob] : [glob, `${glob}/**`])));
}
