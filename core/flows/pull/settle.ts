import { Failure } from "../../report/failure.js";
import { attempt } from "../attempt.js";
import { CommandRun } from "../commands/command-run.js";
import { Ledger } from "../ledger/ledger.js";
import { transact } from "../ledger/transact.js";
import { inheritFindings } from "./inherit-findings.js";
import type { PullCase } from "./pull-case.js";

export interface Settled {
  ledger: Ledger;
  commands: CommandRun;
  /** Something that may hold a finding could not be recorded. */
  failure: Failure | null;
}

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export async function settle(subject: PullCase, forReview: boolean = true): Promise<Settled> {
  const { site, pull } = subject;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || pull.commentCount > 0 ? subject.comments : async (): Promise<[]> => [];
  const commands = new CommandRun(site, pull.number, comments, subject);
  let failure: Failure | null = null;
  const ledger = await attempt(async () => {
    await commands.repairIfAsked();
    // Whatever fails here, the commands go on: one of them may be the waiver.
    return transact(site, async (draft) => {
      const uninherited = forReview && !site.broken ? await attempt(() => inheritFindings(subject, draft)) : null;
      const unrecorded = await commands.decide(draft);
      failure = uninherited instanceof Failure ? uninherited : unrecorded;
    });
  });
  commands.followUp();
  if (!(ledger instanceof Failure)) return { ledger, commands, failure };
  commands.abandon();
  return { ledger: new Ledger(site.repo.ledger), commands, failure: ledger };
}
