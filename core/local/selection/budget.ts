import type { Choice } from "./plan.js";

/** Seconds, by test file. */
export type Timings = ReadonlyMap<string, number>;

/** The estimate for a file that has never been timed. */
const UNTIMED_SECONDS = 1;

/** Keeps, in order, the tests that fit. The first test always runs, and so do those that are touched or `always`. */
export function fitToBudget(
  choices: readonly Choice[],
  timings: Timings,
  { seconds, isHeavy }: { seconds: number; isHeavy(path: string): boolean },
): { selected: Choice[]; deferred: Choice[] } {
  const selected: Choice[] = [];
  const deferred: Choice[] = [];
  let spent = 0;
  for (const { file, reason } of choices) {
    const needs = timings.get(file) ?? UNTIMED_SECONDS;
    const fits = selected.length === 0 || spent + needs <= seconds;
    if (reason === "touched" || reason === "always" || (fits && !isHeavy(file))) {
      selected.push({ file, reason });
      spent += needs;
    } else deferred.push({ file, reason: isHeavy(file) ? "heavy" : `over the budget of ${seconds} s` });
  }
  return { selected, deferred };
}

/**
 * Divides a run's total time among its files, in proportion to the runner's reported times or else earlier timings.
 * Reported times alone would leave out the runner's start-up, and ignore that it runs files in parallel.
 */
export function shareTime(seconds: number, files: readonly string[], reported: Timings, earlier: Timings): Timings {
  const unreported = Math.max(seconds - [...reported.values()].reduce((sum, one) => sum + one, 0), 0) / files.length;
  const weightOf = (file: string): number =>
    reported.size > 0 ? (reported.get(file) ?? 0) + unreported : earlier.get(file) || UNTIMED_SECONDS;
  const total = files.reduce((sum, file) => sum + weightOf(file), 0) || 1;
  return new Map(files.map((file) => [file, Number(((seconds * weightOf(file)) / total).toFixed(3))]));
}
