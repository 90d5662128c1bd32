import type { LedgerStore } from "../ports/ledger-store.js";
import { appended, type EventHeader, type LedgerEvent, type Line, lineOf } from "./events.js";
import { lastSegment } from "./ledger.js";
import { checkpointOf, foldMarkers } from "./marker-log.js";
import {
  BLOCKED_COMMITS_PATH,
  FLAKES_FOLDER,
  ISSUES_PATH,
  MARKERS_FOLDER,
  quarantinePath,
  REPAIRS_PATH,
  segmentIndexOf,
  segmentPath,
} from "./paths.js";
import { type LedgerFile, readFiles } from "./read-files.js";
import { retryOnConflict } from "./transact.js";

export interface RepairOptions {
  /** The files to check besides those that the whole repository uses. Null checks every file. */
  paths: string[] | null;
  /** Also quarantine lines from a newer release. They are not damaged, so they are normally kept. */
  includeNewer: boolean;
  dryRun: boolean;
}

export interface Repair {
  restored: boolean;
  quarantined: { file: string; line: number }[];
  /** Lines from a newer release, left as they are. */
  newer: { file: string; line: number }[];
}

/** Moves unreadable lines to `quarantine/`, and restores a deleted branch from its backup ref, in one commit. */
export function repairLedger(store: LedgerStore, options: RepairOptions, header: EventHeader): Promise<Repair> {
  const isRemoved = ({ kind }: Line): boolean => kind === "damaged" || (kind === "newer" && options.includeNewer);
  return retryOnConflict(async () => {
    const tip = await store.tip();
    const repair: Repair = { restored: tip.kind === "deleted", quarantined: [], newer: [] };
    if (tip.kind === "unused") return repair;
    const commit = tip.kind === "at" ? tip.commit : tip.anchor;
    const files = new Map<string, string>();
    const append = async (path: string, lines: string[]): Promise<void> =>
      void files.set(path, appended(files.get(path) ?? (await store.read(commit, path)) ?? "", lines));

    for (const { path, lines } of await readFiles(store, commit, await pathsToCheck(store, commit, options))) {
      const [removed, kept] = [lines.filter(isRemoved), lines.filter((line) => !isRemoved(line))];
      const locationOf = ({ number }: Line): Repair["newer"][number] => ({ file: path, line: number });
      repair.newer = repair.newer.concat(kept.filter(({ kind }) => kind === "newer").map(locationOf));
      repair.quarantined = repair.quarantined.concat(removed.map(locationOf));
      if (removed.length === 0) continue;
      const checkpoint = await rebuildCheckpoint(store, commit, { path, lines: kept }, header);
      // GitHub's API does not create a file with empty content.
      files.set(path, appended("", [...checkpoint.map(lineOf), ...textsOf(kept)]) || "\n");
      await append(quarantinePath(path), textsOf(removed));
    }
    if (options.dryRun || (files.size === 0 && !repair.restored)) return repair;

    const { restored, quarantined } = repair;
    await append(REPAIRS_PATH, [lineOf({ ...header, type: "ledger.repaired", restored, quarantined })]);
    return (await store.swap(tip, files, "Record ledger.repaired")) ? repair : null;
  });
}

async function pathsToCheck(store: LedgerStore, commit: string, { paths }: RepairOptions): Promise<string[] | null> {
  if (!paths) return null;
  const segment = segmentPath(lastSegment(await store.list(commit, MARKERS_FOLDER)));
  const flakes = (await store.list(commit, FLAKES_FOLDER)).filter((path) => path.endsWith(".jsonl"));
  return [...new Set([segment, BLOCKED_COMMITS_PATH, ISSUES_PATH, ...flakes, REPAIRS_PATH, ...paths])];
}

/**
 * A segment starts with a checkpoint of the markers still open. If that line is lost, rebuild it from earlier segments.
 */
async function rebuildCheckpoint(
  store: LedgerStore,
  commit: string,
  { path, lines }: LedgerFile,
  header: EventHeader,
): Promise<LedgerEvent[]> {
  const index = segmentIndexOf(path);
  if (!index || lines[0]?.kind === "newer" || eventsOf(lines)[0]?.type === "marker.checkpoint") return [];
  const [earlier] = await readFiles(store, commit, [segmentPath(index - 1)]);
  if (!earlier) return [];
  const events = [...(await rebuildCheckpoint(store, commit, earlier, header)), ...eventsOf(earlier.lines)];
  return [checkpointOf(foldMarkers(events), header)];
}

function eventsOf(lines: readonly Line[]): LedgerEvent[] {
  return lines.flatMap((line) => (line.kind === "event" ? [line.event] : []));
}

function textsOf(lines: readonly Line[]): string[] {
  return lines.map(({ text }) => text);
}
