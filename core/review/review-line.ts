import picomatch from "picomatch";
import { POLICY_PATHS } from "../team/policy.js";
import type { Policies } from "../team/settings.js";
import { type ChangedFile, pathsOf } from "./change.js";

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

/** Whether a path is a policy file, or a folder above one: a link put there would swap the file. */
export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((known) => `${known}/`.startsWith(`${path.toLowerCase()}/`));
}

/** The rules and the workflows that enforce them always need an owner, whatever `after` says. */
export function needsOwner(path: string, policies: Policies): boolean {
  return isPolicyPath(path) || (policies["review-count"] > 0 && path.toLowerCase().startsWith(".github/workflows/"));
}

/** Splits a change into what is reviewed before it lands and what is owed a review after. */
export function splitAtLine(
  files: readonly ChangedFile[],
  policies: Policies,
): { before: ChangedFile[]; after: ChangedFile[] } {
  const isAfter = pathMatcherOf(policies["review-line"].after ?? []);
  const canWait = (file: ChangedFile): boolean =>
    pathsOf(file).every((path) => isAfter(path) && !needsOwner(path, policies));
  return { before: files.filter((file) => !canWait(file)), after: files.filter(canWait) };
}
