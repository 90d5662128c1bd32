import { pathMatcherOf } from "../../base/globs.js";
import { POLICY_PATHS } from "../../policy/policy.js";
import type { Policies } from "../../policy/settings.js";
import type { ChangedFile } from "../../ports/history.js";
import { pathsOf } from "./changed-files.js";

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
