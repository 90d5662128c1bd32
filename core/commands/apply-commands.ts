import type { PullContext } from "../context/pull-context.js";
import type { AppliedCommands } from "../gates/index.js";
import { inheritFindings } from "../gates/review/inherit-findings.js";
import type { Ledger } from "../ledger/ledger.js";
import { runCommands } from "./run-commands.js";

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export function applyCommands(pr: PullContext, forReview: boolean = true): Promise<AppliedCommands> {
  const { context, pull } = pr;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || pull.commentCount > 0 ? pr.comments : async (): Promise<[]> => [];
  const inherit = (draft: Ledger): Promise<void> => inheritFindings(pr, draft);
  return runCommands(
    { context, thread: pull.number, pr, comments },
    forReview && !context.policyError ? inherit : undefined,
  );
}
