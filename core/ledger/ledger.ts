import { once, onceEach } from "../base/once.js";
import type { LedgerStore, LedgerTip } from "../ports/ledger-store.js";
import { appended, eventsIn, type LedgerEvent, lineOf, UnreadableLedger } from "./events.js";
import { checkpointOf, foldMarkers, type MarkerLog, SEGMENT_EVENTS } from "./marker-log.js";
import { LAST_SEGMENT, LEDGER_BRANCH, MARKERS_FOLDER, segmentIndexOf, segmentPath, threadPath } from "./paths.js";
import { foldThread, type ThreadRecord } from "./thread-record.js";

/** The ledger at one commit, plus unsaved events. Each file is fetched when it is first needed. */
export class Ledger {
  private lastSeenTip: LedgerTip | null = null;
  private readonly added = new Map<string, LedgerEvent[]>();
  private markerLog: Promise<MarkerLog> | null = null;
  private newSegment: number | null = null;

  constructor(private readonly store: LedgerStore) {}

  readonly tip: () => Promise<LedgerTip> = once(async () => (this.lastSeenTip = await this.store.tip()));

  private readonly stored = onceEach(async (path: string): Promise<{ text: string; events: LedgerEvent[] }> => {
    const commit = await this.commit();
    const text = (commit && (await this.store.read(commit, path))) ?? "";
    return { text, events: eventsIn(path, text) };
  });

  private readonly storedSegment = once(async (): Promise<number> => {
    const commit = await this.commit();
    return lastSegment(commit ? await this.store.list(commit, MARKERS_FOLDER) : []);
  });

  async events(path: string): Promise<LedgerEvent[]> {
    return [...(await this.stored(path)).events, ...(this.added.get(path) ?? [])];
  }

  async thread(number: number): Promise<ThreadRecord> {
    return foldThread(await this.events(threadPath(number)));
  }

  async markerEvents(): Promise<LedgerEvent[]> {
    return this.events(segmentPath(await this.segment()));
  }

  /** The current markers. The result is cached and shared between pull requests, so callers must not change it. */
  markers(): Promise<MarkerLog> {
    this.markerLog ??= this.markerEvents().then(foldMarkers);
    return this.markerLog;
  }

  /** Adds events for `save` to write. Throws if the file is unreadable, so nothing is appended to a damaged file. */
  async add(path: string, ...events: LedgerEvent[]): Promise<void> {
    await this.stored(path);
    if (events.length > 0) this.added.set(path, [...(this.added.get(path) ?? []), ...events]);
  }

  async addMarkerEvent(event: LedgerEvent): Promise<void> {
    const events = await this.markerEvents();
    if (events.length >= SEGMENT_EVENTS && (await this.segment()) < LAST_SEGMENT) {
      this.newSegment = (await this.segment()) + 1;
      await this.add(segmentPath(this.newSegment), checkpointOf(foldMarkers(events), event));
    }
    await this.add(segmentPath(await this.segment()), event);
    this.markerLog = null;
  }

  /** Commits the added events. Returns false if another writer got there first: start again with a new `Ledger`. */
  async save(): Promise<boolean> {
    if (this.added.size === 0) return true;
    const files = new Map<string, string>();
    for (const [path, events] of this.added)
      files.set(path, appended((await this.stored(path)).text, events.map(lineOf)));
    const types = new Set([...this.added.values()].flat().map(({ type }) => type));
    const commit = await this.store.swap(await this.tip(), files, `Record ${[...types].join(", ")}`);
    if (commit) this.lastSeenTip = { kind: "at", commit };
    return commit !== null;
  }

  /** Whether another writer has changed the ledger since it was read. False if it was never read. */
  async hasMoved(): Promise<boolean> {
    if (!this.lastSeenTip) return false;
    return (await this.store.head()) !== (this.lastSeenTip.kind === "at" ? this.lastSeenTip.commit : null);
  }

  private async segment(): Promise<number> {
    return this.newSegment ?? this.storedSegment();
  }

  /** Null until the first write. */
  async commit(): Promise<string | null> {
    const tip = await this.tip();
    if (tip.kind === "deleted") throw new UnreadableLedger(`the ledger's branch ${LEDGER_BRANCH} was deleted`);
    return tip.kind === "at" ? tip.commit : null;
  }
}

export function lastSegment(paths: readonly string[]): number {
  return Math.max(0, ...paths.map((path) => segmentIndexOf(path) ?? 0));
}
