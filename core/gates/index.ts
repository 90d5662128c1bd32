import { attempt, Failure, isRetryable } from "../base/failure.js";
import { inBackground, once } from "../base/once.js";
import type { PullContext } from "../context/pull-context.js";
import type { Ledger } from "../ledger/ledger.js";
import { GATES, type Gate, type Verdict } from "../verdict/verdict.js";
import { decide, type GateRule } from "./decide.js";
import { policyImpactOf } from "./policy-impact.js";
import { markerGate } from "./red-marker/gate.js";
import { readBotActivity } from "./review/bot-reviews.js";
import { reviewStateOf } from "./review/gate.js";
import { reviewVerdict } from "./review/report.js";
import type { ReviewState } from "./review/rules/review-state.js";
import { signaturesGate, textsToCover } from "./signatures/gate.js";

export interface AppliedCommands {
  /** Includes the events that the commands added. */
  ledger: Ledger;
  /** Set if something that may contain a finding could not be recorded. */
  failure: Failure | null;
  /** The time of the latest command that may contain a finding and is not in the ledger. */
  unrecordedAt: string | null;
  /** The commits that have just gained a blocking finding, which other pull requests may hold. */
  blockedCommits?: string[];
  commands: {
    ranAny: boolean;
    /** Posts the reactions and replies. Call it after the verdicts, which matter more. */
    answer(): Promise<void>;
  };
}

export interface Assessment {
  verdicts: Verdict[];
  /** Null where the review gate was not asked for, or is undecided. */
  review: ReviewState | null;
  fault: Failure | null;
}

/** Starts the reads that the gates need whatever the commands say, so that they are made while those run. */
export function startReads(pr: PullContext, gates: readonly Gate[]): void {
  const { context, pull } = pr;
  if (context.policyError) return;
  if (gates.some((gate) => gate !== "red-marker")) inBackground(pr.comparison());
  if (gates.includes("review")) inBackground(readBotActivity(pr));
  if (gates.includes("red-marker") && context.isIntegration(pull.trunk)) inBackground(context.suitesOf(pull.trunk));
}

export async function assess(
  pr: PullContext,
  { ledger, failure, unrecordedAt }: AppliedCommands,
  gates: readonly Gate[] = GATES,
): Promise<Assessment> {
  const { context, pull } = pr;
  const reviewState = once(async () => {
    if (failure) throw failure;
    return reviewStateOf(pr, await ledger.thread(pull.number), policyImpactOf);
  });
  const rules: GateRule[] = [
    { gate: "signatures", judge: () => signaturesGate(pr, ledger), mustCover: () => textsToCover(pr) },
    { gate: "review", judge: async () => reviewVerdict(await reviewState(), context.policy), mustFollow: unrecordedAt },
    { gate: "red-marker", judge: () => markerGate(pr, ledger) },
  ];
  const decisions = await Promise.all(
    rules
      .filter(({ gate }) => gates.includes(gate))
      .map((rule) => decide({ ...rule, opener: pr.pull.opener }, pr, ledger)),
  );
  const verdicts = decisions.map(({ verdict }) => verdict);
  const fault = [failure, ...decisions.map(({ fault }) => fault)].find((found) => found && isRetryable(found)) ?? null;

  const verdict = verdicts.find(({ gate }) => gate === "review");
  const review = verdict && !context.policyError ? await attempt(reviewState) : null;
  if (!review || review instanceof Failure) return { verdicts, review: null, fault };
  // After a waiver the findings stay open, but the author no longer has to respond.
  return { verdicts, review: verdict?.state === "passed" ? { ...review, revision: null } : review, fault };
}
