import type { LedgerEvent } from "../ledger/events.js";
import { Ledger } from "../ledger/ledger.js";
import { MARKERS_FOLDER, threadPath } from "../ledger/paths.js";
import { readFiles } from "../ledger/read-files.js";
import type { LedgerStore } from "../ports/ledger-store.js";

export interface Log {
  /** Null for a ledger that was never written. */
  commit: string | null;
  /** Oldest first, but never out of their file's order. */
  events: { file: string; line: number; event: LedgerEvent }[];
  unreadable: { file: string; line: number; why: "damaged" | "newer" }[];
}

/** `part` is the number of a pull request or issue, the markers, or everything. */
export async function readLog(store: LedgerStore, part: number | "markers" | "all"): Promise<Log> {
  const commit = await new Ledger(store).commit();
  const log: Log = { commit, events: [], unreadable: [] };
  if (!commit) return log;
  const paths =
    part === "all" ? null : part === "markers" ? await store.list(commit, MARKERS_FOLDER) : [threadPath(part)];
  const timed: { time: number; entry: Log["events"][number] }[] = [];
  for (const { path: file, lines } of await readFiles(store, commit, paths)) {
    // Keep each file's order: times are only to the second, and a command can run after later events.
    let time = 0;
    for (const line of lines) {
      if (line.kind !== "event") {
        log.unreadable.push({ file, line: line.number, why: line.kind });
        continue;
      }
      time = Math.max(time, Date.parse(line.event.at));
      timed.push({ time, entry: { file, line: line.number, event: line.event } });
    }
  }
  return { ...log, events: timed.sort((a, b) => a.time - b.time).map(({ entry }) => entry) };
}
