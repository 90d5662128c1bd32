import { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Marker } from "../../ledger/events.js";

/** The marker with the latest admission of each pull request that still holds. A push or closing it ends one. */
export async function withCurrentFixes(context: RepoContext, marker: Marker): Promise<Marker> {
  const fixes: Marker["fixes"] = [];
  for (const number of new Set(marker.fixes.map(({ pull }) => pull))) {
    const pull = await context.repo.pulls.get(number);
    if (!pull || pull.state === "closed") continue;
    const own = marker.fixes.filter((fix) => fix.pull === number);
    const isCurrent = await new PullDiff(context, pull).changeMatcher(own.map(({ change }) => change));
    const fix = own.findLast(({ change }) => change.head === pull.head.sha || isCurrent(change, "whole"));
    if (fix) fixes.push(fix);
  }
  return { ...marker, fixes };
}
