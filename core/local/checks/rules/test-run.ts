import type { TestCase } from "./junit.js";

interface FileResult {
  file: string;
  passed: boolean;
  seconds: number;
}

export interface TestRun {
  /** The runner's exit code, or 1 if it exited 0 although its report lists failures. */
  code: number;
  /** The result of each file. Empty when it is not known which files passed. */
  files: FileResult[];
  /** Null without a JUnit report. */
  cases: TestCase[] | null;
  /** Tests that failed, then passed when the runner tried them again. */
  retried: string[];
  /** Files that failed in this run, then passed when run alone. */
  passedAlone: string[];
  /** The end of the output. */
  tail: string;
}

export const NOTHING_RUN: TestRun = { code: 0, files: [], cases: null, retried: [], passedAlone: [], tail: "" };

export function failedFiles({ files }: TestRun): string[] {
  return files.filter(({ passed }) => !passed).map(({ file }) => file);
}

/**
 * Adds a JUnit report's cases to a run. If any failure has no file name, `files` stays empty, because a partial list of
 * failed files would look complete.
 */
export function withCases(run: TestRun, attempts: TestCase[]): TestRun {
  // Two tests may share a name, so a failure and then a pass count as a retry only if the runner exited 0.
  const retries = new Set(run.code === 0 ? failedThenPassed(attempts) : []);
  const cases = attempts.filter((attempt) => !retries.has(attempt));
  const retried = [...new Set([...retries, ...cases.filter(({ isFlaky }) => isFlaky)].map(labelOf))];
  const files = new Map<string, FileResult>();
  for (const testCase of cases) {
    const { file, seconds } = testCase;
    if (file === null) continue;
    const sum = files.get(file) ?? { file, passed: true, seconds: 0 };
    files.set(file, { file, passed: sum.passed && !isFailed(testCase), seconds: sum.seconds + seconds });
  }
  const failed = cases.filter(isFailed);
  const results = failed.some(({ file }) => file === null) ? [] : [...files.values()];
  return { ...run, code: run.code || Number(failed.length > 0), files: results, cases, retried };
}

function isFailed({ outcome }: TestCase): boolean {
  return outcome === "fail" || outcome === "error";
}

function labelOf({ file, name }: TestCase): string {
  return file === null || name.startsWith(file) ? name : `${file} ${name}`;
}

function failedThenPassed(attempts: readonly TestCase[]): TestCase[] {
  const last = new Map(attempts.map((attempt) => [labelOf(attempt), attempt.outcome]));
  return attempts.filter((attempt) => attempt.name && isFailed(attempt) && last.get(labelOf(attempt)) === "pass");
}

/** Adds the results of running files one at a time. `suspects` are the files that the failed run's output names. */
export function withRunsAlone(run: TestRun, alone: TestRun, suspects: readonly string[]): TestRun {
  const reported = failedFiles(run);
  const failed = new Set(reported.length > 0 ? reported : suspects);
  const passedAlone = alone.files.filter(({ file, passed }) => passed && failed.has(file)).map(({ file }) => file);
  const found = alone.files.map((result) => ({ ...result, passed: result.passed && !failed.has(result.file) }));
  return { ...run, files: reported.length > 0 ? run.files : found, passedAlone };
}

export function describeFlakes({ retried, passedAlone }: TestRun): string[] {
  return [
    ...retried.map((test) => `flake: ${test} failed, then passed on a retry`),
    ...passedAlone.map((file) => `flake: ${file} failed, then passed when run alone`),
  ];
}

export function joinRuns(runs: readonly TestRun[]): TestRun {
  const failed = runs.find(({ code }) => code !== 0);
  return {
    code: failed?.code ?? 0,
    files: runs.flatMap(({ files }) => files),
    cases: runs.some(({ cases }) => cases) ? runs.flatMap(({ cases }) => cases ?? []) : null,
    retried: runs.flatMap(({ retried }) => retried),
    passedAlone: runs.flatMap(({ passedAlone }) => passedAlone),
    tail: (failed ?? runs.at(-1))?.tail ?? "",
  };
}

export function describeCounts(run: TestRun): string {
  const { cases, files } = run;
  if (!cases) {
    const failed = failedFiles(run).length;
    return files.length > 0 ? `${files.length - failed} pass, ${failed} fail (whole files)` : "not reported";
  }
  const counts = (["pass", "fail", "skip", "error"] as const).map(
    (kind) => `${cases.filter(({ outcome }) => outcome === kind).length} ${kind}`,
  );
  const assertions = cases.reduce((sum, testCase) => sum + testCase.assertions, 0);
  return [...counts, ...(assertions > 0 ? [`${assertions} expect`] : [])].join(", ");
}

export function describeTimings({ files }: TestRun): string[] {
  return files.map(({ file, passed, seconds }) => `${passed ? "pass" : "FAIL"} ${seconds.toFixed(2)} s ${file}`);
}
