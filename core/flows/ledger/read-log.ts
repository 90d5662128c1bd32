import type { LedgerEvent } from "../../ledger/events.js";
import { MARKERS_FOLDER, threadPath } from "../../ledger/paths.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { Ledger } from "./ledger.js";
import { readFiles } from "./read-files.js";

export interface Log {
  /** Null for a ledger that was never written. */
  commit: string | null;
  /** Oldest first. */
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
  for (const { path: file, lines } of await readFiles(store, commit, paths)) {
    for (const line of lines) {
      if (line.kind === "event") log.events.push({ file, line: line.number, event: line.event });
      else log.unreadable.push({ file, line: line.number, why: line.kind });
    }
  }
  log.events.sort((a, b) => Date.parse(a.event.at) - Date.parse(b.event.at));
  return log;
}
