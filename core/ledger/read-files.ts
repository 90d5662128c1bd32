import { Failure } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { type Line, readLines } from "./events.js";
import { LEDGER_BRANCH } from "./paths.js";

/** Each file costs a call, and this is a fifth of a person's hourly budget. */
const MAX_FILES = 1000;

export interface LedgerFile {
  path: string;
  lines: Line[];
}

/** Reads these files, or with null every file of events, bad lines and all. */
export async function readFiles(store: LedgerStore, commit: string, paths: string[] | null): Promise<LedgerFile[]> {
  const wanted = paths ?? (await store.listAll(commit)).filter((path) => path.endsWith(".jsonl"));
  if (wanted.length > MAX_FILES) {
    const message = `the ledger has ${wanted.length} files, and at most ${MAX_FILES} are read at once`;
    throw new Failure("too-large", message, `name the part that you want, or fetch ${LEDGER_BRANCH} with git`);
  }
  return inParallel(wanted, async (path) => ({ path, lines: readLines((await store.read(commit, path)) ?? "") }));
}
