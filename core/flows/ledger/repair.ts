import { appended, type Line, lineOf, readLines, type Stamp } from "../../ledger/events.js";
import { MARKERS_FOLDER, REPAIRS_PATH, segmentPath } from "../../ledger/paths.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { lastSegment } from "./ledger.js";
import { untilWon } from "./transact.js";

export interface RepairOrder {
  /** The files to look at besides the open marker segment. Null is all of them. */
  paths: string[] | null;
  /** Lines from a newer release are whole, and are kept unless this says otherwise. */
  includeNewer: boolean;
  dryRun: boolean;
}

export interface Repair {
  restored: boolean;
  quarantined: { file: string; line: number }[];
  /** Lines from a newer release, left as they are. */
  newer: { file: string; line: number }[];
}

/** Moves unreadable lines under `quarantine/`, and brings a deleted branch back from its anchor, in one recorded commit. */
export function repairLedger(store: LedgerStore, order: RepairOrder, stamp: Stamp): Promise<Repair> {
  return untilWon(async () => {
    const tip = await store.tip();
    const repair: Repair = { restored: tip.kind === "deleted", quarantined: [], newer: [] };
    if (tip.kind === "unused") return repair;
    const commit = tip.kind === "at" ? tip.commit : tip.anchor;
    const files = new Map<string, string>();
    const read = async (path: string): Promise<string> => files.get(path) ?? (await store.read(commit, path)) ?? "";
    const isRemoved = ({ kind }: Line): boolean => kind === "damaged" || (kind === "newer" && order.includeNewer);

    for (const file of await pathsToCheck(store, commit, order)) {
      const lines = readLines(await read(file));
      const [removed, kept] = [lines.filter(isRemoved), lines.filter((line) => !isRemoved(line))];
      repair.newer.push(...kept.filter(({ kind }) => kind === "newer").map(({ number }) => ({ file, line: number })));
      if (removed.length === 0) continue;
      const aside = `quarantine/${file}.txt`;
      files.set(
        aside,
        appended(
          await read(aside),
          removed.map(({ text }) => text),
        ),
      );
      files.set(
        file,
        appended(
          "",
          kept.map(({ text }) => text),
        ) || "\n",
      );
      repair.quarantined.push(...removed.map(({ number }) => ({ file, line: number })));
    }
    if (order.dryRun || (files.size === 0 && !repair.restored)) return repair;

    const { restored, quarantined } = repair;
    const record = lineOf({ ...stamp, type: "ledger.repaired", restored, quarantined });
    files.set(REPAIRS_PATH, appended(await read(REPAIRS_PATH), [record]));
    return (await store.swap(tip, files, "Record ledger.repaired\n\n[skip ci]")) ? repair : null;
  });
}

async function pathsToCheck(store: LedgerStore, commit: string, { paths }: RepairOrder): Promise<string[]> {
  if (!paths) return (await store.listAll(commit)).filter((path) => path.endsWith(".jsonl"));
  return [...new Set([segmentPath(lastSegment(await store.list(commit, MARKERS_FOLDER))), REPAIRS_PATH, ...paths])];
}
