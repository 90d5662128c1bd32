import type { Actor } from "../../../ledger/events.js";
import type { Writer } from "../../../policy/writers.js";
import type { CheckedCommit } from "./check.js";
import type { Violation } from "./signature-violations.js";

export interface SignaturesCheck {
  /** Oldest first. */
  commits: CheckedCommit[];
  /** Null for a push. */
  pull: {
    head: string;
    mergeBase: string;
    body: string;
    opener: string;
    /** The agents that its opener and its branch name. */
    writers: Writer[];
    /** Under `attribution: any`, who wrote what each squash among the commits holds, by its hash. */
    squashed: Map<string, Writer[]>;
    bodyViolations: Violation[];
    titleViolations: Violation[];
  } | null;
  /** Why no signature was asked for, if so. */
  patternsOnly: string | null;
  /** Who took authorship with `/teamgate sign`. */
  signedBy?: Actor[];
}

/** Any violation, in a commit, the body or the title, fails the gate. */
export function isRefused({ commits, pull }: SignaturesCheck): boolean {
  const inPull = pull ? [...pull.bodyViolations, ...pull.titleViolations] : [];
  return inPull.length > 0 || commits.some(({ violations }) => violations.length > 0);
}
