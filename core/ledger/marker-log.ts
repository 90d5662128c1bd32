import type { MarkerRaised, MarkerRepeated, MarkerRetried } from "../../schema/generated/ledger-event.js";
import type { EventHeader, LedgerEvent, Marker } from "./events.js";

/** A new segment file starts after this many events, which limits how much a gate has to read. */
export const SEGMENT_EVENTS = 500;

export interface MarkerLog {
  /** Oldest first. */
  open: Marker[];
  /** The highest marker number so far. */
  last: number;
  /** The `source` of each recent failure, oldest first, so that none raises a cleared marker again. */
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
      case "marker.raised":
        open.set(event.marker, markerRaisedBy(event));
        seen.push(event.source);
        break;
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
        const { pull, change, actor: by, reverts } = event;
        const fix = { pull, change, by, ...(reverts && { reverts }) };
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

function markerRaisedBy(event: MarkerRaised): Marker {
  const { marker: id, branch, suite, reason, at: since, actor: by, commit, url } = event;
  const raised = { id, branch, suite, reason, since, by, commit, url };
  const untouched = { failures: 1, issue: null, suspects: [], claimed_by: null, fixes: [] };
  // Format 1 has none of these.
  const { freeze, failed_at, jobs, retry, on_default } = event;
  return { ...raised, ...untouched, freeze, failed_at, jobs, retrying: retry && [retry], on_default };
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
  const header = { v, at, actor, commit: null, source };
  return { ...header, type: "marker.checkpoint", last, open, seen: seen.slice(-SEGMENT_EVENTS) };
}
