import type { Change } from "../../ledger/events.js";
import type { Policies } from "../../policy/settings.js";
import type { ChangedFile } from "../../ports/history.js";
import type { Authors } from "./authors.js";
import { fingerprintOf } from "./changed-files.js";
import { splitAtLine } from "./review-line.js";

/** Whether a recorded change is the current one: as a whole, or in the part that needs review before landing. */
export type IsCurrent = (change: Change, part: "whole" | "reviewed") => boolean;

/** What decides which recorded acts still hold. */
export interface PullFacts {
  authors: Authors;
  isCurrent: IsCurrent;
  policies: Policies;
}

/** A change as the events about it record it. `files` is null where they cannot be listed. */
export function changeOf(head: string, branch: string, files: ChangedFile[] | null, policies: Policies): Change {
  const reviewed = files && fingerprintOf(reviewedPart(files, policies));
  return { head, branch, whole: files && fingerprintOf(files), reviewed };
}

/** A change that lies wholly after the line is reviewed as itself, not as nothing. */
export function reviewedPart(files: ChangedFile[], policies: Policies): ChangedFile[] {
  const { before } = splitAtLine(files, policies);
  return before.length > 0 ? before : files;
}

/** Compares fingerprints, or without them the commits. */
export function matching(current: Change): IsCurrent {
  return (change, part) =>
    change.whole && current.whole
      ? change.whole === current.whole || (part === "reviewed" && change.reviewed === current.reviewed)
      : change.head === current.head && change.branch === current.branch;
}
