import type { Actor } from "../../../ledger/events.js";
import type { Writer } from "../../../policy/writers.js";
import type { CheckedCommit } from "./check.js";
import type { Violation } from "./signature-violations.js";

export interface SignaturesCheck {
  /** Oldest first. */
  commits: CheckedCommit[];
  /** Null for a push, which has neither. */
  pull: {
    head: string;
    mergeBase: string;
    body: string;
    opener: string;
    /** The agents that its opener and its branch name. */
    writers: Writer[];
    bodyViolations: Violation[];
    titleViolations: Violation[];
  } | null;
  /** Why no signature was asked for, if so. */
  patternsOnly: string | null;
  /** Who took authorship with `/teamgate sign`. */
  signedBy?: Actor[];
}
