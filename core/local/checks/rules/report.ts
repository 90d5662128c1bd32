import { stripVTControlCharacters } from "node:util";
import { clipped } from "../../../base/strings.js";
import { describeCounts, describeFlakes, describeTimings, failedFiles, type TestRun } from "./test-run.js";

export type SuiteVerdict = "GREEN" | "RED" | "ERROR" | "NO REPORT";

export interface SuiteReport {
  title: string;
  verdict: SuiteVerdict;
  /** Null values are left out of the report. */
  facts: Record<string, string | number | null>;
  run: TestRun | null;
  hubs?: readonly string[];
}

export function renderReport({ title, verdict, facts, run, hubs = [] }: SuiteReport): string {
  const ran = run ? { "exit code": run.code, tests: describeCounts(run) } : {};
  const all = Object.entries({ verdict, ...facts, ...ran }).filter(([, value]) => value !== null);
  const sections = {
    "Failures by file": run ? failedFiles(run) : [],
    Flakes: run ? describeFlakes(run) : [],
    "Hub modules": hubs,
    Timings: run ? describeTimings(run) : [],
  };
  const parts = [
    `# ${title}: ${verdict}`,
    block(all.map(([name, value]) => `${name}: ${value}`)),
    ...Object.entries(sections).flatMap(([name, lines]) => (lines.length > 0 ? [`## ${name}`, block(lines)] : [])),
  ];
  return `${parts.join("\n\n")}\n`;
}

export function timeFacts(started: Date, ended: Date): Record<string, string> {
  const duration = `${((ended.getTime() - started.getTime()) / 1000).toFixed(1)} s`;
  return { started: started.toISOString(), ended: ended.toISOString(), duration };
}

/** The last script that a package manager announced with `>` or `$`, or else the last line of output. */
export function lastStepOf(output: string): string | null {
  const lines = stripVTControlCharacters(output).split(/[\r\n]+/);
  const step = lines.findLast((line) => /^[>$] \S/.test(line)) ?? lines.findLast((line) => line.trim());
  return step ? clipped(step.trim(), 200) : null;
}

export function withoutLineBreaks(text: string): string {
  return text.replace(/[\r\n]+/g, " ");
}

/** Indented code, so that no subject or file name is read as Markdown. */
function block(lines: readonly string[]): string {
  return lines.map((line) => `    ${withoutLineBreaks(line)}`).join("\n");
}
