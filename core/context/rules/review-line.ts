import { pathMatcherOf } from "../../base/globs.js";
import { POLICY_PATHS } from "../../policy/policy.js";
import type { Policies } from "../../policy/settings.js";
import type { ChangedFile } from "../../ports/history.js";
import { pathsOf } from "./changed-files.js";

/** Whether a path is a policy file or a parent folder of one. A symlink in the folder's place would swap the file. */
export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((known) => `${known}/`.startsWith(`${path.toLowerCase()}/`));
}

/** Policy files need an owner's review, whatever `review-line.after` says. So do workflows, if reviews are required. */
export function needsOwner(path: string, policies: Policies): boolean {
  return isPolicyPath(path) || (policies["review-count"] > 0 && path.toLowerCase().startsWith(".github/workflows/"));
}

/** Splits files into those that need review before merging, and those that may be reviewed afterwards. */
export function splitAtLine(
  files: readonly ChangedFile[],
  policies: Policies,
): { before: ChangedFile[]; after: ChangedFile[] } {
  const isAfter = pathMatcherOf(policies["review-line"].after ?? []);
  const canWait = (file: ChangedFile): boolean =>
    pathsOf(file).every((path) => isAfter(path) && !needsOwner(path, policies));
  return { before: files.filter((file) => !canWait(file)), after: files.filter(canWait) };
}
