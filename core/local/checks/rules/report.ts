import { stripVTControlCharacters } from "node:util";
import { clipped, counted, shortSha } from "../../../base/strings.js";
import { describeCounts, describeFlakes, describeTimings, failedFiles, type TestRun } from "./test-run.js";

/** How a pass ended: with the result of its tests, or with the reason why there is none. */
export type Ending =
  | { verdict: "GREEN" | "RED"; run: TestRun; cause?: never }
  | { verdict: "ERROR" | "NO REPORT"; run?: never; cause: string };

export type SuiteReport = Ending & {
  title: "Hourly suite" | "Hub sweep";
  ref: string;
  commit: string;
  marker: string | null;
  /** Further lines of the report. Null values are left out. */
  facts: Record<string, string | number | null>;
  hubs?: readonly string[];
};

export function renderReport({ title, verdict, marker, facts, run, cause, hubs = [] }: SuiteReport): string {
  const outcome = run
    ? { "exit code": run.code, tests: describeCounts(run) }
    : { [verdict === "ERROR" ? "error" : "cause"]: cause };
  const all = Object.entries({ verdict, ...facts, marker, ...outcome }).filter(([, value]) => value !== null);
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

/** One line for people. It names only the first flake, because the report lists them all. */
export function summarize({ title, verdict, ref, commit, run, cause }: SuiteReport): string {
  const line = `${title.toLowerCase()} ${verdict} on ${ref} at ${shortSha(commit)}`;
  if (!run) return `${line}: ${cause}`;
  const [flake, ...more] = describeFlakes(run);
  if (!flake) return line;
  return `${line}; ${withoutLineBreaks(flake)}${more.length > 0 ? `, and ${counted(more.length, "more flake")}` : ""}`;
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
