import { clipped, minuteOf } from "../../base/strings.js";
import { oneLine } from "../../base/text.js";
import { conditionOf } from "../../gates/red-marker/report.js";
import { lastingFreeze } from "../../gates/red-marker/rules/markers.js";
import type { Marker } from "../../ledger/events.js";
import { type State, type Verdict, worstOf } from "../../verdict/verdict.js";

export interface Badge {
  label: string;
  message: string;
  color: string;
}

const COLORS: Record<State, string> = { passed: "brightgreen", waiting: "yellow", refused: "red", undecided: "orange" };

export const NOT_FOUND: Badge = { label: "teamgate", message: "not found", color: "lightgrey" };
export const UNAVAILABLE: Badge = { ...NOT_FOUND, message: "unavailable" };

/** `markers` are the branch's own, oldest first, or null when they cannot be known. */
export function branchBadge(branch: string, markers: readonly Marker[] | null, hasUnrecordedFailure: boolean): Badge {
  const label = clipped(oneLine(branch), 60);
  if (!markers) return { label, message: "undecided", color: COLORS.undecided };
  const oldest = markers.find((marker) => !marker.freeze);
  if (hasUnrecordedFailure && !oldest) return { label, message: "red", color: COLORS.refused };
  const freeze = lastingFreeze(markers);
  if (freeze) return { label, message: conditionOf(freeze), color: "blue" };
  return oldest
    ? { label, message: `red since ${minuteOf(oldest.failed_at ?? oldest.since)}`, color: COLORS.refused }
    : { label, message: "green", color: COLORS.passed };
}

export function pullBadge(number: number, verdicts: readonly Verdict[]): Badge {
  const message = verdicts.map(({ gate, state, wouldBe }) => `${gate} ${wouldBe ? "observed" : state}`).join(" | ");
  return { label: `#${number}`, message, color: COLORS[worstOf(verdicts)?.state ?? "undecided"] };
}
