import { Failure } from "../../report/failure.js";
import { reviewVerdict } from "../../report/review-verdict.js";
import { GATES, type Gate, type Verdict } from "../../report/verdict.js";
import type { ReviewState } from "../../review/review-state.js";
import { attempt, isPassing } from "../attempt.js";
import { CommandRun } from "../commands/command-run.js";
import { Ledger } from "../ledger/ledger.js";
import { transact } from "../ledger/transact.js";
import { decide, type GateRule } from "./decide.js";
import { inheritFindings } from "./inherit-findings.js";
import { markerGate } from "./marker-gate.js";
import type { PullCase } from "./pull-case.js";
import { reviewStateOf } from "./review-state.js";
import { signaturesGate, textsToCover } from "./signatures-gate.js";

export interface Assessment {
  verdicts: Verdict[];
  /** Null where the review gate was not asked for, or is undecided. */
  review: ReviewState | null;
  fault: Failure | null;
}

export interface Settled {
  ledger: Ledger;
  commands: CommandRun;
  /** Something that may hold a finding could not be recorded. */
  failure: Failure | null;
}

/** Brings the ledger up to date with the pull request: what it inherits, then the commands not yet run. */
export async function settle(subject: PullCase, forReview: boolean = true): Promise<Settled> {
  const { site } = subject;
  // The count can lag. That only delays a waiver, but would let a finding slip past the review gate.
  const comments = forReview || subject.pull.commentCount > 0 ? subject.comments : async (): Promise<[]> => [];
  const commands = new CommandRun(site, subject.pull.number, comments, subject);
  const failures: unknown[] = [];
  const ledger = await attempt(async () => {
    await commands.repairIfAsked();
    return transact(site, async (draft) => {
      const inherited = forReview && !site.broken ? await attempt(() => inheritFindings(subject, draft)) : null;
      failures.splice(0, 2, inherited, await commands.decide(draft));
    });
  });
  commands.followUp();
  if (!(ledger instanceof Failure))
    return { ledger, commands, failure: failures.find((found) => found instanceof Failure) ?? null };
  commands.abandon();
  return { ledger: new Ledger(site.repo.ledger), commands, failure: ledger };
}

export async function assess(
  subject: PullCase,
  { ledger, failure }: Settled,
  gates: readonly Gate[] = GATES,
): Promise<Assessment> {
  const { site, pull } = subject;
  let review: ReviewState | null = null;
  const rules: GateRule[] = [
    { gate: "signatures", judge: () => signaturesGate(subject), mustCover: () => textsToCover(subject) },
    {
      gate: "review",
      judge: async () => {
        if (failure) throw failure;
        review = await reviewStateOf(subject, await ledger.thread(pull.number));
        return reviewVerdict(review, site.policy);
      },
    },
    { gate: "red-marker", judge: () => markerGate(subject, ledger) },
  ];
  const decisions = await Promise.all(
    rules.filter(({ gate }) => gates.includes(gate)).map((rule) => decide(rule, subject, ledger)),
  );
  const fault = failure && isPassing(failure) ? failure : (decisions.find((decision) => decision.fault)?.fault ?? null);
  return { verdicts: decisions.map(({ verdict }) => verdict), review, fault };
}
