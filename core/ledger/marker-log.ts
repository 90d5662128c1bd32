import type { MarkerRepeated, MarkerRetried } from "../../schema/generated/ledger-event.js";
import type { EventHeader, LedgerEvent, Marker } from "./events.js";

/** A new segment file starts after this many events, which limits how much a gate has to read. */
export const SEGMENT_EVENTS = 500;

export interface MarkerLog {
  /** Oldest first. */
  open: Marker[];
  /** The highest marker number so far. */
  last: number;
  /**
   * The `source` of each recent failure, oldest first, so that the same failure cannot raise a cleared marker again.
   */
  seen: string[];
}

export function foldMarkers(events: readonly LedgerEvent[]): MarkerLog {
  const open = new Map<string, Marker>();
  let last = 0;
  let seen: string[] = [];
  const update = (id: string, change: (marker: Marker) => Partial<Marker>): void => {
    const marker = open.get(id);
    if (marker) open.set(id, { ...marker, ...change(marker) });
  };

  for (const event of events) {
    if ("marker" in event) last = Math.max(last, Number(event.marker.slice(1)));
    switch (event.type) {
      case "marker.checkpoint":
        for (const marker of event.open) open.set(marker.id, marker);
        [last, seen] = [Math.max(last, event.last), [...event.seen]];
        break;
      case "marker.raised": {
        const { marker: id, branch, suite, reason, at: since, actor: by, commit, url, on_default } = event;
        const initial = { failures: 1, issue: null, suspects: [], claimed_by: null, fixes: [] };
        open.set(id, {
          id,
          branch,
          suite,
          reason,
          since,
          by,
          commit,
          url,
          ...initial,
          ...(event.freeze && { freeze: event.freeze }),
          ...(event.failed_at && { failed_at: event.failed_at }),
          ...(event.jobs && { jobs: event.jobs }),
          ...(event.retry && { retrying: [event.retry] }),
          ...(on_default !== undefined && { on_default }),
        });
        seen.push(event.source);
        break;
      }
      case "marker.repeated":
        update(event.marker, (marker) => afterRepeat(marker, event));
        seen.push(event.source);
        break;
      case "marker.retried":
        update(event.marker, (marker) => afterRetry(marker, event));
        break;
      case "marker.suspected":
        update(event.marker, () => ({ suspects: event.merges.map(({ pull }) => pull), merges: event.merges }));
        break;
      case "marker.tracked":
        update(event.marker, () => ({ issue: event.issue, suspects: event.suspects, merges: event.merges }));
        break;
      case "marker.moved":
        update(event.marker, () => ({ branch: event.branch, on_default: true }));
        break;
      case "marker.claimed":
        update(event.marker, () => ({ claimed_by: event.actor }));
        break;
      case "marker.admitted": {
        const fix = {
          pull: event.pull,
          change: event.change,
          by: event.actor,
          ...(event.reverts && { reverts: event.reverts }),
        };
        for (const id of event.markers) update(id, ({ fixes }) => ({ fixes: [...fixes, fix] }));
        break;
      }
      case "marker.cleared":
        open.delete(event.marker);
        break;
    }
  }
  return { open: [...open.values()], last, seen };
}

function afterRepeat(marker: Marker, event: MarkerRepeated): Partial<Marker> {
  const { commit, url, jobs, retry } = event;
  const first = event.first ? commit : (marker.first_commit ?? marker.commit);
  return {
    failures: marker.failures + 1,
    ...(event.latest && { commit, url, jobs }),
    ...(first && { first_commit: first }),
    // One failure that will not be re-run ends the wait for all of them.
    retrying: retry && marker.retrying && [...marker.retrying.filter(({ run }) => run !== retry.run), retry],
  };
}

function afterRetry(marker: Marker, event: MarkerRetried): Partial<Marker> {
  const left = marker.retrying?.filter(({ run }) => run !== event.run) ?? [];
  const [oldest, newest] = [left[0], left.at(-1)];
  if (!event.passed || !oldest || !newest) return { retrying: undefined };
  // The commit that passed is no longer known to fail.
  return {
    retrying: left,
    ...(marker.first_commit === event.commit && { first_commit: oldest.commit }),
    ...(marker.commit === event.commit && { commit: newest.commit, url: newest.url, jobs: newest.jobs }),
  };
}

/** The first event of a new segment. It carries the state so far, so that earlier segments need not be read. */
export function checkpointOf({ open, last, seen }: MarkerLog, { v, at, actor, source }: EventHeader): LedgerEvent {
  return {
    v,
    type: "marker.checkpoint",
    at,
    actor,
    commit: null,
    source,
    last,
    open,
    seen: seen.slice(-SEGMENT_EVENTS),
  };
}
