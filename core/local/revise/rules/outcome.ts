/** Labels by which an agent hands work back for a decision that is not its own. */
export const HAND_BACK_LABELS: readonly string[] = ["needs-design", "needs-ux"];

export type Expectation = "push" | "review";

export type ReviseOutcome = "revised" | "reviewed" | "handed-back" | "failed" | "declined" | "stalled" | "unknown";

export interface HandBack {
  /** The pull request or the issue that carries it. */
  number: number;
  label: string;
}

/** What an agent's run changed. A field is null if it could not be read afterwards. */
export interface AgentRun {
  exitCode: number;
  /** Whether it pushed, or reviewed, as expected. */
  delivered: boolean | null;
  handBacks: readonly HandBack[] | null;
  newComments: number | null;
}

/** The outcome is `stalled` only when everything could be read and nothing changed. */
export function reviseOutcome(expected: Expectation, run: AgentRun): ReviseOutcome {
  if (run.delivered) return expected === "push" ? "revised" : "reviewed";
  if (run.delivered === null) return "unknown";
  if (run.handBacks?.length) return "handed-back";
  if (run.exitCode !== 0) return "failed";
  if (run.handBacks === null || run.newComments === null) return "unknown";
  return run.newComments > 0 ? "declined" : "stalled";
}

/** The issues of this repository that a body closes, by GitHub's keywords. */
export function issuesClosedBy(body: string): number[] {
  const found = body.matchAll(/\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+#([1-9]\d{0,8})\b/gi);
  return [...new Set([...found].map(([, number]) => Number(number)))].slice(0, 20);
}
