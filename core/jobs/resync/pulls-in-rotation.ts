import type { PullSummary } from "../../ports/pulls.js";
import { RECENT_MS, type ResyncContext } from "./resync-context.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * For a host that remembers nothing, and stops when its budget is spent. Likely pull requests alternate with all the
 * others, which start from a new place each hour. Steps of the golden ratio spread evenly whatever the schedule's period.
 */
export async function enqueuePullsInRotation(resyncContext: ResyncContext): Promise<void> {
  const open = await resyncContext.open();
  const likely = open.filter((pull) => mayNeedUpdate(pull, resyncContext.startedAt));
  const byAge = open.toSorted((a, b) => a.number - b.number);
  const start = Math.floor(((Math.floor(resyncContext.startedAt / 3_600_000) * GOLDEN_RATIO) % 1) * open.length);
  const rotated = [...byAge.slice(start), ...byAge.slice(0, start)];
  for (const number of new Set(rotated.flatMap((pull, at) => [likely[at]?.number ?? pull.number, pull.number])))
    resyncContext.enqueueInBackground({ kind: "pull", number });
}

/** It changed lately, or its author's time to answer is running. */
function mayNeedUpdate({ updatedAt, labels }: PullSummary, now: number): boolean {
  return Date.parse(updatedAt) > now - RECENT_MS || (labels.includes("needs-work") && !labels.includes("needs-human"));
}
