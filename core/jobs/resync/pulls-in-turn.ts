import type { PullSummary } from "../../ports/pulls.js";
import { LATELY_MS, type ResyncContext } from "./resync-context.js";

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * For a host that remembers nothing, and stops when its budget is spent. Likely pull requests alternate with all the
 * others, which start from a new place each hour. Steps of the golden ratio spread evenly whatever the schedule's period.
 */
export async function enqueuePullsInTurn(resyncContext: ResyncContext): Promise<void> {
  const open = await resyncContext.open();
  const likely = open.filter((pull) => isLikely(pull, resyncContext.startedAt));
  const byAge = open.toSorted((a, b) => a.number - b.number);
  const start = Math.floor(((Math.floor(resyncContext.startedAt / 3_600_000) * GOLDEN_RATIO) % 1) * open.length);
  const inTurn = [...byAge.slice(start), ...byAge.slice(0, start)];
  for (const number of new Set(inTurn.flatMap((pull, at) => [likely[at]?.number ?? pull.number, pull.number])))
    resyncContext.enqueueInBackground({ kind: "pull", number });
}

/** It changed lately, or its author's time to answer is running. */
function isLikely({ updatedAt, labels }: PullSummary, now: number): boolean {
  return Date.parse(updatedAt) > now - LATELY_MS || (labels.includes("needs-work") && !labels.includes("needs-human"));
}
