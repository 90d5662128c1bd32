import type { PullContext } from "../../../context/pull-context.js";
import type { Actor, FindingInput } from "../../../ledger/events.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";

/**
 * A place other than Teamgate's commands where reviewers raise findings, close them, or complete a review. One that the
 * settings leave off makes no call. It may repeat what `record` already has, and can use `record` to skip reads. It is
 * called again after a write conflict, so it should keep what it fetches on `pr`. It throws a `Failure` if it cannot
 * tell, which leaves the gate undecided.
 */
export type FindingSource = (pr: PullContext, record: ThreadRecord) => Promise<SourceEntry[]>;

export type SourceEntry = SourceFinding | SourceClosure | SourceReview;

interface EntryHeader {
  /** A key that never changes, such as `review:123`. An entry whose key is in the ledger is skipped. */
  source: string;
  actor: Actor;
  /** When it happened. Entries and commands are recorded in this order. */
  at: string;
}

export interface SourceFinding extends EntryHeader {
  kind: "finding";
  /** The commit that was reviewed, or null for the current head. */
  commit: string | null;
  /** As written. It is redacted and shortened when it is recorded. */
  input: FindingInput;
  /** Where to read it on GitHub. */
  url: string;
}

/** If the actor may not close a finding, that is recorded instead, and shown beside the finding. */
export interface SourceClosure extends EntryHeader {
  kind: "closure";
  /** The `source`, or the id, of each finding to close. */
  of: string[];
  /** The commit that the closer looked at, or null for the current head. */
  commit: string | null;
  /** What the closer did, such as "dismissed the review". */
  reason: string;
}

/** A completed review. It counts while `commit` has the same change as the head. */
export interface SourceReview extends EntryHeader {
  kind: "review";
  commit: string;
}
