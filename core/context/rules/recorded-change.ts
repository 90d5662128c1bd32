import type { Change } from "../../ledger/events.js";
import type { Policies } from "../../policy/settings.js";
import type { ChangedFile } from "../../ports/history.js";
import type { Authors } from "./authors.js";
import { fingerprintOf } from "./changed-files.js";
import type { FileHistory } from "./file-versions.js";
import { splitAtLine } from "./review-line.js";

/** Whether a recorded change is the current one: as a whole, or in the part that needs review before landing. */
export type IsCurrent = (change: Change, part: "whole" | "reviewed") => boolean;

/** What the rules need to tell whether a recorded review, closure or acceptance is still valid. */
export interface PullFacts {
  authors: Authors;
  isCurrent: IsCurrent;
  policies: Policies;
  /** Only under `closures: lasting`, and only if a finding was closed on an earlier change. */
  fileHistory?: FileHistory | undefined;
}

/** A change as the ledger stores it. `files` is null if GitHub cannot list them. */
export function changeOf(head: string, branch: string, files: ChangedFile[] | null, policies: Policies): Change {
  const reviewed = files && fingerprintOf(reviewedPart(files, policies));
  return { head, branch, whole: files && fingerprintOf(files), reviewed };
}

/** The files that need review before merging. If there are none, a review applies to all the files. */
export function reviewedPart(files: ChangedFile[], policies: Policies): ChangedFile[] {
  const { before } = splitAtLine(files, policies);
  return before.length > 0 ? before : files;
}

/** Compares the fingerprints, or the head and base branch if a fingerprint is missing. */
export function matching(current: Change): IsCurrent {
  return (change, part) =>
    change.whole && current.whole
      ? change.whole === current.whole || (part === "reviewed" && change.reviewed === current.reviewed)
      : change.head === current.head && change.branch === current.branch;
}
