import type { Failure } from "../../base/failure.js";
import { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import { decide } from "../../gates/decide.js";
import { markerGate } from "../../gates/red-marker/gate.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { PullSummary } from "../../ports/pulls.js";
import type { Verdict } from "../../verdict/verdict.js";
import { sharedVerdicts } from "../pull/inspect-pull.js";

export interface HeadVerdict {
  /** Only the red-marker gate's verdict. */
  verdicts: Verdict[];
  fault: Failure | null;
}

export function pullsByHead(pulls: readonly PullSummary[]): Map<string, PullSummary[]> {
  const onHead = new Map<string, PullSummary[]>();
  for (const pull of pulls) onHead.set(pull.head.sha, [...(onHead.get(pull.head.sha) ?? []), pull]);
  return onHead;
}

/** The red-marker verdict for pull requests that share a head. Only an admitted fix needs extra API calls. */
export async function markerVerdictOn(
  context: RepoContext,
  ledger: Ledger,
  pulls: readonly PullSummary[],
): Promise<HeadVerdict> {
  const decided = await Promise.all(
    pulls.map(async (pull) => {
      const pr = new PullDiff(context, pull);
      const judge = (): Promise<Verdict> => markerGate(pr, ledger);
      const { verdict, fault } = await decide({ gate: "red-marker", judge }, pr, ledger);
      return { number: pull.number, verdicts: [verdict], fault };
    }),
  );
  return {
    verdicts: sharedVerdicts(decided, context.policy),
    fault: decided.find(({ fault }) => fault)?.fault ?? null,
  };
}
