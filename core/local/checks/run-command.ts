import { rm } from "node:fs/promises";
import { posix } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { runShell } from "../system/shell.js";
import type { LocalContext } from "./local-context.js";
import { requireStarted } from "./not-installed.js";
import type { TestCase } from "./rules/junit.js";
import { dottedNames } from "./rules/reported-files.js";
import { failedFiles, NOTHING_RUN, type TestRun, withCases } from "./rules/test-run.js";

export interface TestCommand {
  command: string;
  /** Where it runs, from the top of the worktree. */
  folder: string;
  /** From the top of the worktree. */
  files: readonly string[];
  exitIds?: readonly string[] | undefined;
  /** False for the suite, which is given no files. */
  takesFiles: boolean;
}

/** Runs one test command once, and reads the JUnit report that it leaves. */
export async function runCommand(local: LocalContext, request: TestCommand): Promise<TestRun> {
  const run = await runAndRead(local, request);
  // Tests that the report lists as failed did run, whatever else is missing.
  if (failedFiles(run).length === 0) requireStarted(local, request.command, run);
  return run;
}

async function runAndRead(local: LocalContext, request: TestCommand): Promise<TestRun> {
  const { worktree, settings, signal, say, show } = local;
  const { command, folder, files, exitIds = [] } = request;
  const cwd = posix.join(worktree.root, folder);
  const report = settings.gates.junit && posix.resolve(cwd, settings.gates.junit);
  // Remove an earlier run's report, so that it is not read as this run's.
  if (report) await rm(report, { force: true });
  // A runner would take a leading dash for an option.
  const values = files.map((file) => (folder === "." ? file : file.slice(folder.length + 1)).replace(/^-/, "./-"));
  const fill = request.takesFiles ? { fill: { name: "files" as const, values } } : {};
  const env = { TEAM_EXIT_IDS: exitIds.join(",") || undefined };
  const run = { ...NOTHING_RUN, ...(await runShell(command, { cwd, env, signal, onOutput: show, ...fill })) };
  if (!report || signal.aborted) return run;

  const cases = await casesIn(local, (await readText(report)) ?? "", cwd, files);
  // Test selection ignores the report only at the top folder. In a package it would count as a changed file.
  if (folder !== ".") await rm(report, { force: true });
  if (!cases)
    say(
      `warning: the tests wrote no readable JUnit report to ${posix.relative(worktree.root, report)}; check gates.junit`,
    );
  return cases ? withCases(run, cases) : run;
}

async function casesIn(
  { worktree }: LocalContext,
  xml: string,
  cwd: string,
  files: readonly string[],
): Promise<TestCase[] | null> {
  const { readJunit } = await import("./rules/junit.js");
  const known = new Set(files);
  const byPath = (name: string): string | null =>
    [cwd, worktree.root]
      .map((from) => posix.relative(worktree.root, posix.resolve(from, name)))
      .find((path) => known.has(path)) ?? null;
  const cases = readJunit(xml, byPath);
  if (!cases || cases.every(({ file }) => file !== null && known.has(file))) return cases;
  const byModule = dottedNames((await worktree.list("HEAD")).files);
  return readJunit(xml, byPath, byModule);
}
