import { t } from "../../base/text.js";
import { applyCommands } from "../../commands/apply-commands.js";
import { readOnly } from "../../context/host.js";
import { PullContext } from "../../context/pull-context.js";
import type { RepoContext } from "../../context/repo-context.js";
import { type Assessment, assess } from "../../gates/index.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { Policy } from "../../policy/policy.js";
import type { Pull } from "../../ports/pulls.js";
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

/** What to post. A result belongs to a commit, so pull requests that share one get the worst of their verdicts. */
export function sharedVerdicts(pulls: readonly PullVerdicts[], policy: Policy): Verdict[] {
  const all = pulls
    .toSorted((a, b) => a.number - b.number)
    .flatMap(({ number, verdicts }) =>
      verdicts.map((verdict) =>
        pulls.length > 1 && verdict.state !== "passed"
          ? { ...verdict, headline: t`#${number}: ${verdict.headline}` }
          : verdict,
      ),
    );
  const admissions = [...new Set(all.flatMap((verdict) => verdict.admissions ?? []))];
  return GATES.flatMap((gate) => worstOf(all.filter((verdict) => verdict.gate === gate)) ?? []).map((verdict) =>
    asPosted(
      verdict.gate === "red-marker" && verdict.state === "passed" && admissions.length > 0
        ? { ...verdict, admissions }
        : verdict,
      policy,
    ),
  );
}
