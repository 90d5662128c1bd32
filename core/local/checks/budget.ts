import { isRecord, parsedJson } from "../../base/documents/conform.js";
import { intervalOf, LIGHT_CHECK_BUDGET } from "../../policy/settings.js";
import type { Selected } from "../selection/describe.js";
import { layoutOf } from "../selection/layout.js";
import type { Choice } from "../selection/plan.js";
import type { LocalContext } from "./local-context.js";
import type { TestRun } from "./rules/test-run.js";

// Under `selection: complete`, test files are timed so that the light check can keep to its budget.

const TIMINGS = "timings.json";
/** The estimate for a file that has never been timed. */
const UNTIMED_SECONDS = 1;

/** Defers the tests that do not fit. The first test always runs, and so do those that are touched or `always`. */
export async function withinBudget(local: LocalContext, selection: Selected): Promise<Selected> {
  const { gates, policies } = local.settings;
  const { isComplete, isHeavy } = layoutOf(gates);
  if (!isComplete || selection.suite.length > 0) return selection;
  const budget = intervalOf(policies["light-check"].budget ?? LIGHT_CHECK_BUDGET) / 1000;
  const timings = await readTimings(local);
  const selected: Choice[] = [];
  const deferred: Choice[] = [];
  let spent = 0;
  for (const { file, reason } of selection.selected) {
    const needs = timings.get(file) ?? UNTIMED_SECONDS;
    const fits = selected.length === 0 || spent + needs <= budget;
    if (reason === "touched" || reason === "always" || (fits && !isHeavy(file))) {
      selected.push({ file, reason });
      spent += needs;
    } else deferred.push({ file, reason: isHeavy(file) ? "heavy" : `over the budget of ${budget} s` });
  }
  return { ...selection, selected, deferred };
}

/**
 * Divides a run's total time among its files, in proportion to the runner's reported times or else earlier timings.
 * Reported times alone would leave out the runner's start-up, and ignore that it runs files in parallel.
 */
export async function recordTimings(
  local: LocalContext,
  files: readonly string[],
  run: TestRun | null,
  seconds: number,
): Promise<void> {
  if (local.settings.gates.selection !== "complete") return;
  const timings = await readTimings(local);
  const reported = new Map(run?.files.map((result) => [result.file, result.seconds]));
  const unreported = Math.max(seconds - [...reported.values()].reduce((sum, one) => sum + one, 0), 0) / files.length;
  const weightOf = (file: string): number =>
    reported.size > 0 ? (reported.get(file) ?? 0) + unreported : timings.get(file) || UNTIMED_SECONDS;
  const total = files.reduce((sum, file) => sum + weightOf(file), 0) || 1;
  for (const file of files) {
    const share = Number(((seconds * weightOf(file)) / total).toFixed(3));
    // A failed or stopped run may have ended early, so use it only to raise an estimate.
    if (run?.code === 0 || share > (timings.get(file) ?? 0)) timings.set(file, share);
  }
  await local.notes.write(TIMINGS, `${JSON.stringify(Object.fromEntries(timings))}\n`);
}

/** Seconds, by test file. They are only estimates, so a damaged file counts as empty. */
async function readTimings({ notes }: LocalContext): Promise<Map<string, number>> {
  const stored = parsedJson((await notes.read(TIMINGS)) ?? "");
  const entries = Object.entries(isRecord(stored) ? stored : {});
  return new Map(entries.flatMap(([file, seconds]) => (typeof seconds === "number" ? [[file, seconds]] : [])));
}
