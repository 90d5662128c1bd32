import { Failure } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { type Line, readLines } from "./events.js";
import { LEDGER_BRANCH } from "./paths.js";

/** Each file costs an API call, and this is a fifth of a personal token's hourly rate limit. */
const MAX_FILES = 1000;

export interface LedgerFile {
  path: string;
  lines: Line[];
}

/** Reads these files, or every event file if `paths` is null. Bad lines are returned too. */
export async function readFiles(store: LedgerStore, commit: string, paths: string[] | null): Promise<LedgerFile[]> {
  const wanted = paths ?? (await store.listAll(commit)).filter((path) => path.endsWith(".jsonl"));
  if (wanted.length > MAX_FILES) {
    const message = `the ledger has ${wanted.length} files, and Teamgate reads at most ${MAX_FILES} at once`;
    throw new Failure(
      "too-large",
      message,
      `name only the part of the ledger that you need, or read it with git fetch origin ${LEDGER_BRANCH}`,
    );
  }
  return inParallel(wanted, async (path) => ({ path, lines: readLines((await store.read(commit, path)) ?? "") }));
}
