import type { PullSummary } from "../../ports/pulls.js";
import { RECENT_MS, type ResyncContext } from "./resync-context.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * For the Action, which saves no state and stops when its budget is spent. Pull requests likely to need an update
 * alternate with the full list, which starts at a new place each hour. Stepping by the golden ratio spreads those
 * places evenly, whatever the schedule.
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

/** It changed recently, or its author's deadline to revise is still running. */
function mayNeedUpdate({ updatedAt, labels }: PullSummary, now: number): boolean {
  return Date.parse(updatedAt) > now - RECENT_MS || (labels.includes("needs-work") && !labels.includes("needs-human"));
}
