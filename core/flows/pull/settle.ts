import { runCommands, type Settled } from "../commands/run-commands.js";
import type { Ledger } from "../ledger/ledger.js";
import { inheritFindings } from "./inherit-findings.js";
import type { PullCase } from "./pull-case.js";

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export function settle(subject: PullCase, forReview: boolean = true): Promise<Settled> {
  const { site, pull } = subject;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || pull.commentCount > 0 ? subject.comments : async (): Promise<[]> => [];
  const inherit = (draft: Ledger): Promise<void> => inheritFindings(subject, draft);
  return runCommands({ site, thread: pull.number, subject, comments }, forReview && !site.broken ? inherit : undefined);
}
