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

/** `commits` are the refused ones, newest first. */
export type SignaturesOutcome =
  { state: "passed" } | { state: "refused"; commits: CheckedCommit[]; body: boolean; title: boolean };

/** Any violation, in a commit, the body or the title, fails the gate. */
export function outcomeOf({ commits: all, pull }: SignaturesCheck): SignaturesOutcome {
  const commits = all.filter(({ violations }) => violations.length > 0).reverse();
  const [body, title] = [Boolean(pull?.bodyViolations.length), Boolean(pull?.titleViolations.length)];
  return commits.length > 0 || body || title ? { state: "refused", commits, body, title } : { state: "passed" };
}
