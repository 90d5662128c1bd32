import type { TestCase } from "./junit.js";

export interface FileResult {
  file: string;
  passed: boolean;
  seconds: number;
}

export interface TestRun {
  /** The runner's exit code, or 1 when it exits 0 over a report with failures. */
  code: number;
  /** Empty when nothing told the files apart. */
  files: FileResult[];
  /** Null without a JUnit report. */
  cases: TestCase[] | null;
  /** The end of the output. */
  tail: string;
}

export const NOTHING_RUN: TestRun = { code: 0, files: [], cases: null, tail: "" };

export function failedFiles({ files }: TestRun): string[] {
  return files.filter(({ passed }) => !passed).map(({ file }) => file);
}

/** A report that leaves a failure without its file tells no files apart: the rest would seem to be all. */
export function withCases(run: TestRun, cases: TestCase[]): TestRun {
  const isFailed = ({ outcome }: TestCase): boolean => outcome === "fail" || outcome === "error";
  const files = new Map<string, FileResult>();
  for (const testCase of cases) {
    const { file, seconds } = testCase;
    if (file === null) continue;
    const sum = files.get(file) ?? { file, passed: true, seconds: 0 };
    files.set(file, { file, passed: sum.passed && !isFailed(testCase), seconds: sum.seconds + seconds });
  }
  const failed = cases.filter(isFailed);
  const results = failed.some(({ file }) => file === null) ? [] : [...files.values()];
  return { ...run, code: run.code || Number(failed.length > 0), files: results, cases };
}

export function joinRuns(runs: readonly TestRun[]): TestRun {
  const failed = runs.find(({ code }) => code !== 0);
  return {
    code: failed?.code ?? 0,
    files: runs.flatMap(({ files }) => files),
    cases: runs.some(({ cases }) => cases) ? runs.flatMap(({ cases }) => cases ?? []) : null,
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
