import type { LedgerEvent, Marker } from "../../ledger/events.js";
import { isObserved } from "../../verdict/observed.js";
import { effectOf } from "../markers/tracking.js";
import { markerEventsIn, RECENT_MS, type ResyncContext } from "./resync-context.js";

/** A job that raised or cleared a marker may have crashed before updating the statuses and the tracking issue. */
export async function enqueueMarkers(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, ledger, startedAt, enqueueInBackground } = resyncContext;
  const events = await markerEventsIn(ledger);
  if (!events) return;
  const { open } = await ledger.markers();
  const isFirst = fingerprints.before.markers === undefined;

  if (open.some(({ freeze }) => freeze?.until)) context.enqueue({ kind: "end-freezes" });

  const histories = historiesOf(events);
  for (const [branch, history] of histories) {
    const markers = open.filter((marker) => marker.branch === branch);
    // Include the last clearing: a marker raised and cleared since the last resync leaves the same ones open.
    const last = history.findLast(({ type }) => type === "marker.cleared");
    // A marker that was raised while the gate was observed gets its issue once the gate is enforced.
    const issuesDeferred = markers.length > 0 && isObserved(context.policy, "red-marker");
    const state = [
      markers.map(({ id, issue, fixes, retrying }) => [id, issue, fixes.length, Boolean(retrying)]),
      last ?? null,
      issuesDeferred,
    ];
    const isOver = markers.length === 0 && Date.parse(last?.at ?? "") < startedAt - RECENT_MS;
    if (fingerprints.changed(`branch ${branch}`, state) && !(isFirst && isOver))
      context.enqueue({ kind: "branch", branch });
  }
  // The ledger was rewound, or began a new segment.
  for (const branch of Object.keys(fingerprints.before).flatMap((key) => /^branch (.+)/.exec(key)?.[1] ?? []))
    if (!histories.has(branch)) context.enqueue({ kind: "branch", branch });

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

function historiesOf(events: readonly LedgerEvent[]): Map<string, LedgerEvent[]> {
  const histories = new Map<string, LedgerEvent[]>();
  const byMarker = new Map<string, LedgerEvent[]>();
  const begin = (id: string, branch: string): void => {
    const history = histories.get(branch) ?? [];
    histories.set(branch, history);
    byMarker.set(id, history);
  };
  for (const event of events) {
    if (event.type === "marker.checkpoint") for (const { id, branch } of event.open) begin(id, branch);
    if (event.type === "marker.raised" || event.type === "marker.moved") begin(event.marker, event.branch);
    if ("marker" in event) byMarker.get(event.marker)?.push(event);
  }
  return histories;
}
