import { asPosted } from "../../report/observed.js";
import { t } from "../../report/text.js";
import { GATES, type Gate, type Verdict, worstOf } from "../../report/verdict.js";
import type { Policy } from "../../team/policy.js";
import { readOnly } from "../host.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Pull } from "../ports/pulls.js";
import type { RepoContext } from "../site.js";
import { type Assessment, assess } from "./assess.js";
import { PullContext } from "./pull-case.js";
import { applyCommands } from "./settle.js";

/** Judges a pull request by itself, as if no gate were observed, and writes nothing. */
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
  return GATES.flatMap((gate) => worstOf(all.filter((verdict) => verdict.gate === gate)) ?? []).map((verdict) =>
    asPosted(verdict, policy),
  );
}
