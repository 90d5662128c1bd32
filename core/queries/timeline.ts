import type { LedgerEvent } from "../ledger/events.js";
import { type Ledger, lastSegment } from "../ledger/ledger.js";
import { MARKERS_FOLDER, segmentPath } from "../ledger/paths.js";
import type { LedgerStore } from "../ports/ledger-store.js";

export const TIMELINE_DAYS = 14;
export const TIMELINE_MS = TIMELINE_DAYS * 86_400_000;

export interface RedPeriod {
  marker: string;
  branch: string;
  reason: string;
  isFreeze: boolean;
  /** When the suite failed, if that was recorded, or else when the marker was raised. */
  from: string;
  /** Null while the marker is open. */
  until: string | null;
}

export interface Timeline {
  /** Oldest first. */
  periods: RedPeriod[];
  /** Teamgate is not known to have watched the time before this. */
  knownFrom: string;
}

/** The marker events, oldest first, from the segment that was current at `from`. Older segments are not read. */
export async function markerEventsSince(store: LedgerStore, ledger: Ledger, from: Date): Promise<LedgerEvent[]> {
  const commit = await ledger.commit();
  const segments: LedgerEvent[][] = [];
  for (let index = commit ? lastSegment(await store.list(commit, MARKERS_FOLDER)) : -1; index >= 0; index -= 1) {
    const events = await ledger.events(segmentPath(index));
    segments.unshift(events);
    if (events[0] && new Date(events[0].at) < from) break;
  }
  return segments.flat();
}

/** `watchedSince` is a time from which the suites were certainly watched. A suite's marker proves an earlier one. */
export function timelineOf(events: readonly LedgerEvent[], watchedSince: string): Timeline {
  const proof = events.find((event) => event.type === "marker.raised" && event.suite)?.at ?? watchedSince;
  return { periods: periodsOf(events), knownFrom: proof < watchedSince ? proof : watchedSince };
}

export function periodsOf(events: readonly LedgerEvent[]): RedPeriod[] {
  const periods = new Map<string, RedPeriod>();
  for (const event of events) {
    if (event.type === "marker.checkpoint") {
      for (const { id, branch, reason, since, failed_at: from = since, freeze } of event.open)
        periods.set(id, { marker: id, branch, reason, isFreeze: freeze !== undefined, from, until: null });
    } else if (event.type === "marker.raised") {
      const { marker, branch, reason, at, failed_at: from = at } = event;
      periods.set(marker, { marker, branch, reason, isFreeze: event.freeze !== undefined, from, until: null });
    } else if (event.type === "marker.moved") {
      const period = periods.get(event.marker);
      if (period) period.branch = event.branch;
    } else if (event.type === "marker.cleared") {
      const period = periods.get(event.marker);
      if (period) period.until = event.at;
    }
  }
  return [...periods.values()];
}
