import type { LedgerEvent } from "../ledger/events.js";

export interface RedPeriod {
  marker: string;
  branch: string;
  reason: string;
  isFreeze: boolean;
  from: string;
  /** Null while the marker is open. */
  until: string | null;
}

export interface Timeline {
  /** Oldest first. */
  periods: RedPeriod[];
  /** The given events do not cover the time before this. Null when they are the whole history. */
  knownFrom: string | null;
}

export function timelineOf(events: readonly LedgerEvent[]): Timeline {
  const periods = new Map<string, RedPeriod>();
  let knownFrom: string | null = null;
  for (const event of events) {
    if (event.type === "marker.checkpoint") {
      knownFrom = event.at;
      for (const { id, branch, reason, since, freeze } of event.open)
        periods.set(id, { marker: id, branch, reason, isFreeze: freeze !== undefined, from: since, until: null });
    } else if (event.type === "marker.raised") {
      const { marker, branch, reason, at } = event;
      periods.set(marker, { marker, branch, reason, isFreeze: event.freeze !== undefined, from: at, until: null });
    } else if (event.type === "marker.moved") {
      const period = periods.get(event.marker);
      if (period) period.branch = event.branch;
    } else if (event.type === "marker.cleared") {
      const period = periods.get(event.marker);
      if (period) period.until = event.at;
    }
  }
  return { periods: [...periods.values()], knownFrom };
}
