import type { VerdictsReport } from "../../schema/generated/reports/verdicts.js";
import { plain, terminalLines } from "../base/text.js";
import { checkName, type Verdict, worstOf } from "./verdict.js";

export interface Judged {
  /** Null for a merge-queue group or a push. */
  pull: number | null;
  commit: string;
  verdicts: readonly Verdict[];
}

export function verdictsReport(judged: Judged | null): Omit<VerdictsReport, "schema"> {
  const verdicts = judged?.verdicts ?? [];
  return {
    verdict: worstOf(verdicts)?.state ?? "none",
    pull: judged?.pull ?? null,
    commit: judged?.commit ?? null,
    gates: verdicts.map(({ gate, state, wouldBe, headline, url, waysOut, details }) => ({
      name: checkName(gate),
      verdict: state,
      ...(wouldBe && { would_be: wouldBe }),
      headline: plain(headline),
      url: url ?? null,
      ways_out: waysOut.map(({ who, commands }) => ({ who: plain(who), commands })),
      details: terminalLines(details),
    })),
  };
}
