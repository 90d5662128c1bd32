import type { LedgerEvent, Marker } from "../../ledger/events.js";
import { isObserved } from "../../verdict/observed.js";
import { effectOf } from "../markers/tracking.js";
import { RECENT_MS, type ResyncContext, unlessDamaged } from "./resync-context.js";

/** A job that raised or cleared a marker may have crashed before updating the statuses and the tracking issue. */
export async function enqueueMarkers(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, ledger, startedAt, enqueueInBackground } = resyncContext;
  const events = await unlessDamaged(() => ledger.markerEvents());
  if (!events) return;
  const { open } = await ledger.markers();
  const isFirst = fingerprints.before.markers === undefined;

  if (open.some(({ freeze }) => freeze?.until)) context.enqueue({ kind: "end-freezes" });

  const clearings = lastClearingsOf(events);
  for (const [branch, last] of clearings) {
    const markers = open.filter((marker) => marker.branch === branch);
    const shown = markers.map(({ id, issue, fixes, retrying }) => [id, issue, fixes.length, Boolean(retrying)]);
    // A marker that was raised while the gate was observed gets its issue once the gate is enforced.
    const issuesDeferred = markers.length > 0 && isObserved(context.policy, "red-marker");
    // Include the last clearing: a marker raised and cleared since the last resync leaves the same ones open.
    const state = [shown, last, issuesDeferred];
    const isOver = markers.length === 0 && Date.parse(last?.at ?? "") < startedAt - RECENT_MS;
    if (fingerprints.changed(`branch ${branch}`, state) && !(isFirst && isOver))
      context.enqueue({ kind: "branch", branch });
  }
  // The ledger was rewound, or began a new segment.
  for (const branch of Object.keys(fingerprints.before).flatMap((key) => /^branch (.+)/.exec(key)?.[1] ?? []))
    if (!clearings.has(branch)) context.enqueue({ kind: "branch", branch });

  enqueueRecovery(resyncContext, open, events);

  if (isFirst) for (const { issue } of open) if (issue !== null) enqueueInBackground({ kind: "issue", number: issue });
  // No webhook reports a changed ruleset, and the tracking issues say whether merges are blocked.
  const effects = await Promise.all(
    open.filter(({ issue }) => issue !== null).map((marker) => effectOf(context, marker)),
  );
  const hasChanged = fingerprints.changed("markers", [events.length, open, effects, context.about.defaultBranch]);
  if (hasChanged && !(isFirst && events.length === 0)) enqueueInBackground({ kind: "tracking" });
}

/** The Action has no timers, and the App's may be lost, so each resync looks at what waits for a time. */
function enqueueRecovery(resyncContext: ResyncContext, open: readonly Marker[], events: readonly LedgerEvent[]): void {
  const { context, fingerprints, enqueueInBackground } = resyncContext;
  const { notify, watch, policies } = context.policy.settings;
  if (open.some(({ retrying }) => retrying)) context.enqueue({ kind: "retry" });
  if (watch.length > 0) enqueueInBackground({ kind: "watch" });
  const hasChanged = fingerprints.changed("recovery", [events.length, fingerprints.now.policy]) && events.length > 0;
  if (hasChanged && open.length > 0 && policies["red-admits"] === "reverts") enqueueInBackground({ kind: "reverts" });
  if ((open.length > 0 && notify.length > 0) || (hasChanged && policies["red-retries"] > 0))
    enqueueInBackground({ kind: "notify" });
}

/** Each branch that has had a marker, with the event that last cleared one there. */
function lastClearingsOf(events: readonly LedgerEvent[]): Map<string, LedgerEvent | null> {
  const clearings = new Map<string, LedgerEvent | null>();
  const branchOf = new Map<string, string>();
  const place = (id: string, branch: string): void => {
    branchOf.set(id, branch);
    if (!clearings.has(branch)) clearings.set(branch, null);
  };
  for (const event of events) {
    if (event.type === "marker.checkpoint") for (const { id, branch } of event.open) place(id, branch);
    if (event.type === "marker.raised" || event.type === "marker.moved") place(event.marker, event.branch);
    const clearedOn = event.type === "marker.cleared" && branchOf.get(event.marker);
    if (clearedOn) clearings.set(clearedOn, event);
  }
  return clearings;
}
