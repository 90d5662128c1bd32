import type { Authors } from "../../../context/rules/authors.js";
import type { Actor } from "../../../ledger/events.js";
import type { Revision } from "./author-response.js";
import type { Floor } from "./convergence-floor.js";
import type { Finding } from "./findings.js";
import type { Coverage } from "./reviewers.js";

/** A pull request's findings, and what its author has done about them. */
export interface FindingsState {
  authors: Authors;
  findings: Finding[];
  floor: Floor;
  revision: Revision | null;
}

/** Everything that the review gate decides on. See `obstaclesOf` for the decision. */
export interface ReviewState extends FindingsState, Coverage {
  head: string;
  /** Reviewers whose review was refused, and neither resent nor waived. */
  refusedReviews: Actor[];
  /** Checks that the policies ask for on the head, and that have not passed. */
  checks: { name: string; state: "failed" | "missing" }[];
  /** What is wrong with the policy files that the change proposes. */
  policyProblems: string[];
  impact: PolicyImpact | null;
  /** Empty unless reviews are missing. */
  awaitedBots: AwaitedBot[];
}

/** A bot under `reviewers` that has given no review that counts. */
export interface AwaitedBot {
  name: string;
  /** Teamgate's wording, which follows the name. */
  why: string;
  /** Whether a completed review from it would count. */
  couldCount: boolean;
}

/** What a proposed policy would do to the other open pull requests. */
export interface PolicyImpact {
  /** Those that would stop passing the signature gate. */
  numbers: number[];
  /** How many were past the limit, or could not be read. */
  untried: number;
  /** The entries for `retired` that would keep their signatures valid. */
  retired: string[];
}
