import { attempt } from "../base/failure.js";
import { once, onceEach } from "../base/once.js";
import type { LedgerStore, LedgerTip } from "../ports/ledger-store.js";
import { appended, eventsIn, type LedgerEvent, lineOf, UnreadableLedger } from "./events.js";
import { checkpointOf, foldMarkers, type MarkerLog, SEGMENT_EVENTS } from "./marker-log.js";
import { LAST_SEGMENT, LEDGER_BRANCH, MARKERS_FOLDER, segmentIndexOf, segmentPath, threadPath } from "./paths.js";
import { foldThread, type ThreadRecord } from "./thread-record.js";

/** The ledger at one commit, plus unsaved events. Each file is fetched when it is first needed. */
export class Ledger {
  private lastSeenTip: LedgerTip | null = null;
  private readonly texts = new Map<string, Promise<string>>();
  private readonly added = new Map<string, LedgerEvent[]>();
  private markerLog: Promise<MarkerLog> | null = null;
  private storedSegment: Promise<number> | null = null;
  private newSegment: number | null = null;

  /** `base` is the tip to read at, or another ledger to read through, with its unsaved events. */
  constructor(
    private readonly store: LedgerStore,
    private readonly base?: LedgerTip | Ledger,
  ) {}

  readonly tip: () => Promise<LedgerTip> = once(async () => {
    this.lastSeenTip = await (this.base instanceof Ledger ? this.base.tip() : (this.base ?? this.store.tip()));
    return this.lastSeenTip;
  });

  private readonly stored = onceEach(async (path: string) => eventsIn(path, await this.storedText(path)));

  async events(path: string): Promise<LedgerEvent[]> {
    return [...(await this.stored(path)), ...(this.added.get(path) ?? [])];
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

  hasAdded(): boolean {
    return this.added.size > 0;
  }

  /** Takes over the events of a draft that has read what this ledger holds. */
  async include(draft: Ledger): Promise<void> {
    // An invalid event throws here, so that it fails only its own draft.
    for (const event of [...draft.added.values()].flat()) lineOf(event);
    for (const [path, events] of draft.added) await this.add(path, ...events);
    this.newSegment = draft.newSegment ?? this.newSegment;
    this.markerLog = null;
  }

  /** Commits the added events. Returns false if another writer got there first: start again with a new `Ledger`. */
  async save(): Promise<boolean> {
    if (!this.hasAdded()) return true;
    const files = new Map<string, string>();
    for (const path of this.added.keys()) files.set(path, await this.text(path));
    const types = new Set([...this.added.values()].flat().map(({ type }) => type));
    const commit = await this.store.swap(await this.tip(), files, `Record ${[...types].join(", ")}`);
    if (commit) this.lastSeenTip = { kind: "at", commit };
    return commit !== null;
  }

  /** Whether another writer has changed a file since it was read. False if none was read. */
  async hasMoved(): Promise<boolean> {
    if (!this.lastSeenTip) return false;
    const commit = await this.store.head();
    if (commit === (this.lastSeenTip.kind === "at" ? this.lastSeenTip.commit : null)) return false;
    return !commit || !(await this.readsTheSameIn(new Ledger(this.store, { kind: "at", commit }), "after saving"));
  }

  /** Whether every file that was read is the same in `later`. False if either cannot be read. */
  async readsTheSameIn(later: Ledger, when: "before saving" | "after saving" = "before saving"): Promise<boolean> {
    const isSaved = when === "after saving";
    const same = await attempt(async () => {
      await this.commit();
      const segment = this.storedSegment && (await (isSaved ? this.segment() : this.storedSegment));
      if (segment !== null && segment !== (await later.segment())) return false;
      for (const path of this.texts.keys())
        if ((await (isSaved ? this.text(path) : this.storedText(path))) !== (await later.text(path))) return false;
      return true;
    });
    return same === true;
  }

  private storedText(path: string): Promise<string> {
    const read = async (): Promise<string> => {
      const commit = await this.commit();
      if (this.base instanceof Ledger) return this.base.text(path);
      return (commit && (await this.store.read(commit, path))) ?? "";
    };
    const text = this.texts.get(path) ?? read();
    this.texts.set(path, text);
    return text;
  }

  /** The stored text is always kept whole, so no save can shorten a file. */
  private async text(path: string): Promise<string> {
    const [stored, added] = [await this.storedText(path), this.added.get(path)];
    return added ? appended(stored, added.map(lineOf)) : stored;
  }

  private async segment(): Promise<number> {
    const read = async (): Promise<number> => {
      const commit = await this.commit();
      if (this.base instanceof Ledger) return this.base.segment();
      return lastSegment(commit ? await this.store.list(commit, MARKERS_FOLDER) : []);
    };
    this.storedSegment ??= read();
    return this.newSegment ?? this.storedSegment;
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
