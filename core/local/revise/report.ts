import type { ReviseReport } from "../../../schema/generated/reports/revise.js";
import { counted, shortSha } from "../../base/strings.js";
import { oneLine } from "../../base/text.js";

export function reviseText(report: ReviseReport): string {
  const { outcome, uncommitted, left_running: left, faults } = report;
  const tree =
    uncommitted === null ? "unknown, as this is not a checkout" : counted(uncommitted, "uncommitted tracked file");
  return [
    `${outcome}: ${sentenceOf(report)}`,
    ...faults,
    ...(outcome === "stalled" || (uncommitted && outcome !== "reviewed") ? [`Left behind: ${tree}.`] : []),
    ...left.map(({ pid, command, ended }) => `Left running${ended ? ", now ended" : ""}: ${pid} ${oneLine(command)}`),
  ].join("\n");
}

function sentenceOf({ outcome, pull, expected, tip, hand_backs, exit_code }: ReviseReport): string {
  const nothing = expected === "push" ? "pushed nothing" : "posted no review that the gate accepts";
  switch (outcome) {
    case "revised":
      return `#${pull} moved from ${shortSha(tip.before)} to ${shortSha(tip.after ?? "")}.`;
    case "reviewed":
      return `#${pull} has a new review.`;
    case "handed-back":
      return `the agent ${nothing}, and ${hand_backs.map(({ number, label }) => `#${number} is labelled ${label}`).join(", ")}.`;
    case "failed":
      return `the agent exited with ${exit_code} and ${nothing}.`;
    case "declined":
      return `the agent ${nothing}, and #${pull} has a new comment. A person must read it and decide what happens next.`;
    case "stalled":
      return `the agent exited with 0, ${nothing} and posted nothing. Its session did not finish. This is NOT a decline, so run it again.`;
    case "unknown":
      return `#${pull} could not be read afterwards. Look at it on GitHub to see whether the agent delivered, declined or stalled.`;
    case "interrupted":
      return "a signal stopped the agent.";
  }
}
