import { listedTipOf, type RepoContext } from "../../context/repo-context.js";
import type { Marker } from "../../ledger/events.js";
import type { Ledger } from "../../ledger/ledger.js";
import { ownHeader } from "../../ledger/transact.js";

/** The open markers that the default branch left behind under its old name. */
export async function markersLeftBehind(context: RepoContext, open: readonly Marker[]): Promise<Marker[]> {
  const { history } = context.repo;
  const { defaultBranch } = context.about;
  const wasOnDefault = async ({ on_default, commit }: Marker): Promise<boolean> => {
    if (on_default !== undefined) return on_default;
    // A version 1 marker does not say, so go by whether its commit was once the default branch's tip.
    const tip = await context.tipOf(defaultBranch);
    return tip !== null && commit !== null && (await history.mainline(tip)).includes(commit);
  };
  const left: Marker[] = [];
  for (const marker of open) {
    if (marker.branch === defaultBranch || !(await wasOnDefault(marker))) continue;
    // If the old branch still exists, another one was made the default and nothing was renamed.
    if (!(await listedTipOf(context, marker.branch))) left.push(marker);
  }
  return left;
}

/** Adds the events that move those markers to the branch's new name. Returns whether there were any. */
export async function moveMarkers(context: RepoContext, ledger: Ledger): Promise<boolean> {
  const branch = context.about.defaultBranch;
  const left = await markersLeftBehind(context, (await ledger.markers()).open);
  for (const { id, commit } of left) {
    const header = ownHeader(context, commit, `rename:${id}:${branch}`);
    await ledger.addMarkerEvent({ ...header, type: "marker.moved", marker: id, branch });
  }
  return left.length > 0;
}
