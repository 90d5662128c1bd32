import type { Actor } from "../ledger/events.js";
import type { Authors } from "./authors.js";
import type { Finding } from "./findings.js";
import type { Floor } from "./floor.js";
import type { Revision } from "./revision.js";

/** Where a pull request stands with review. Reports only draw this. */
export interface ReviewState {
  head: string;
  authors: Authors;
  findings: Finding[];
  floor: Floor;
  revision: Revision | null;
  /** Who reviewed the current change, authors left out. */
  reviewers: Actor[];
  reviewsMissing: number;
  /** Reviewers whose review was refused, and neither resent nor waived. */
  unsent: Actor[];
  /** Paths that still wait for an owner's review. */
  awaitingOwner: string[];
  /** Paths that may land unreviewed, and are owed a review afterwards. */
  owed: string[];
  /** Checks that the policies ask for on the head, and that have not passed. */
  checks: { name: string; state: "failed" | "missing" }[];
  /** What is wrong with the policy files that the change proposes. */
  policyProblems: string[];
}
