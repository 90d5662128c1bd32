import { groupBy, unique } from "../../base/lists.js";
import { t } from "../../base/text.js";
import { firstFault } from "../../base/write-postponed.js";
import { applyCommands } from "../../commands/apply-commands.js";
import { readOnly } from "../../context/host.js";
import { PullContext } from "../../context/pull-context.js";
import { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import { decide } from "../../gates/decide.js";
import { type Assessment, assess } from "../../gates/index.js";
import { markerGate } from "../../gates/red-marker/gate.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { Policy } from "../../policy/policy.js";
import type { Pull, PullSummary } from "../../ports/pulls.js";
import { asPosted } from "../../verdict/observed.js";
import { GATES, type Gate, type Verdict, worstOf } from "../../verdict/verdict.js";

/** Judges one pull request without writing, ignoring observe mode and other pull requests on its head. */
export async function inspectPull(
  context: RepoContext,
  pull: Pull,
  gates: readonly Gate[] = GATES,
): Promise<Assessment & { ledger: Ledger }> {
  const pr = new PullContext({ ...context, ...readOnly(context) }, pull);
  const applied = await applyCommands(pr, gates.includes("review"));
  return { ...(await assess(pr, applied, gates)), ledger: applied.ledger };
}

export interface PullVerdicts {
  number: number;
  verdicts: readonly Verdict[];
}

/** The verdicts of the given pull requests, if they are still open on the same head. */
export async function siblingVerdicts(
  { context, pull }: PullContext,
  numbers: readonly number[],
  gates: readonly Gate[],
): Promise<PullVerdicts[]> {
  const siblings: PullVerdicts[] = [];
  for (const number of numbers) {
    const sibling = await context.repo.pulls.get(number);
    if (sibling?.state !== "open" || sibling.head.sha !== pull.head.sha) continue;
    const { verdicts, fault } = await inspectPull(context, sibling, gates);
    if (fault) throw fault;
    siblings.push({ number, verdicts });
  }
  return siblings;
}

export function pullsByHead(pulls: readonly PullSummary[]): Map<string, PullSummary[]> {
  return groupBy(pulls, ({ head }) => head.sha);
}

/** The red-marker verdict alone, for pull requests that share a head. Only an admitted fix needs extra API calls. */
export async function markerVerdictOn(
  context: RepoContext,
  ledger: Ledger,
  pulls: readonly PullSummary[],
): Promise<Pick<Assessment, "verdicts" | "fault">> {
  const decided = await Promise.all(
    pulls.map(async (pull) => {
      const pr = new PullDiff(context, pull);
      const { verdict, fault } = await decide({ gate: "red-marker", judge: () => markerGate(pr, ledger) }, pr, ledger);
      return { number: pull.number, verdicts: [verdict], fault };
    }),
  );
  return { verdicts: sharedVerdicts(decided, context.policy), fault: firstFault(decided.map(({ fault }) => fault)) };
}

/** What to post. A result belongs to a commit, so pull requests that share one get the worst of their verdicts. */
export function sharedVerdicts(pulls: readonly PullVerdicts[], policy: Policy): Verdict[] {
  const saysWhose = (verdict: Verdict, number: number): Verdict =>
    pulls.length > 1 && verdict.state !== "passed"
      ? { ...verdict, headline: t`#${number}: ${verdict.headline}` }
      : verdict;
  const all = pulls
    .toSorted((a, b) => a.number - b.number)
    .flatMap(({ number, verdicts }) => verdicts.map((verdict) => saysWhose(verdict, number)));
  return GATES.flatMap((gate) => {
    const ofGate = all.filter((verdict) => verdict.gate === gate);
    const worst = worstOf(ofGate);
    if (!worst) return [];
    const admissions = worst.state === "passed" ? unique(ofGate.flatMap((verdict) => verdict.admissions ?? [])) : [];
    return asPosted(admissions.length > 0 ? { ...worst, admissions } : worst, policy);
  });
}
