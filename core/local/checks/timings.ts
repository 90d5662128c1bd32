import { isRecord, parsedJson } from "../../base/documents/conform.js";
import { shareTime, type Timings } from "../selection/budget.js";
import type { Notes } from "../system/notes.js";
import type { TestRun } from "./rules/test-run.js";

const TIMINGS = "timings.json";

/** Timings are only estimates, so a damaged file counts as empty. */
export async function readTimings(notes: Notes): Promise<Timings> {
  const stored = parsedJson((await notes.read(TIMINGS)) ?? "");
  const entries = Object.entries(isRecord(stored) ? stored : {});
  return new Map(entries.flatMap(([file, seconds]) => (typeof seconds === "number" ? [[file, seconds]] : [])));
}

export async function recordTimings(notes: Notes, files: readonly string[], run: TestRun, took: number): Promise<void> {
  const earlier = await readTimings(notes);
  const latest = shareTime(took, files, new Map(run.files.map(({ file, seconds }) => [file, seconds])), earlier);
  // A failed or stopped run may have ended early, so use it only to raise an estimate.
  const updates = [...latest].filter(([file, seconds]) => run.code === 0 || seconds > (earlier.get(file) ?? 0));
  await notes.write(TIMINGS, `${JSON.stringify(Object.fromEntries([...earlier, ...updates]))}\n`);
}
