import type { ReviseReport } from "../../../../schema/generated/reports/revise.js";
import { unique } from "../../../base/lists.js";

/** Labels by which an agent hands work back for a decision that is not its own. */
export const HAND_BACK_LABELS: readonly string[] = ["needs-design", "needs-ux"];

export type Expectation = ReviseReport["expected"];

/** What an agent's run changed. A field is null if it could not be read afterwards, and `faults` says why. */
export interface Changes {
  tip: string | null;
  /** Whether it pushed, or reviewed, as expected. */
  delivered: boolean | null;
  handBacks: ReviseReport["hand_backs"] | null;
  newComments: number | null;
  faults: string[];
}

/** The outcome is `stalled` only when everything could be read and nothing changed. */
export function reviseOutcome(expected: Expectation, run: Changes, exitCode: number): ReviseReport["outcome"] {
  if (run.delivered) return expected === "push" ? "revised" : "reviewed";
  if (run.delivered === null) return "unknown";
  if (run.handBacks?.length) return "handed-back";
  if (exitCode !== 0) return "failed";
  if (run.handBacks === null || run.newComments === null) return "unknown";
  return run.newComments > 0 ? "declined" : "stalled";
}

/** The issues of this repository that a body closes, by GitHub's keywords. */
export function issuesClosedBy(body: string): number[] {
  const found = body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+#([1-9]\d{0,8})\b/gi);
  return unique([...found].map(([, number]) => Number(number))).slice(0, 20);
}
