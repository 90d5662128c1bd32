import { rm } from "node:fs/promises";
import { posix } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { type LocalContext, runShown } from "./local-context.js";
import { requireStarted } from "./not-installed.js";
import type { TestCase } from "./rules/junit.js";
import { dottedNames } from "./rules/reported-files.js";
import { failedFiles, NOTHING_RUN, type TestRun, withCases } from "./rules/test-run.js";

export interface TestCommand {
  command: string;
  /** Where it runs. This and `files` are paths from the top of the worktree. */
  folder: string;
  files: readonly string[];
  exitIds: readonly string[];
  /** False for the suite, which is given no files. */
  takesFiles: boolean;
}

/** Runs one test command once, and reads the JUnit report that it leaves. */
export async function runCommand(local: LocalContext, request: TestCommand): Promise<TestRun> {
  const { worktree, settings } = local;
  const { command, folder, files, exitIds } = request;
  const cwd = posix.join(worktree.root, folder);
  const report = settings.gates.junit && posix.resolve(cwd, settings.gates.junit);
  // Remove an earlier run's report, so that it is not read as this run's.
  if (report) await rm(report, { force: true });
  // A runner would take a leading dash for an option.
  const values = files.map((file) => (folder === "." ? file : file.slice(folder.length + 1)).replace(/^-/, "./-"));
  const fill = request.takesFiles ? { name: "files" as const, values } : undefined;
  const env = { TEAM_EXIT_IDS: exitIds.join(",") || undefined };
  let run = { ...NOTHING_RUN, ...(await runShown(local, command, cwd, { env, fill })) };

  if (report) {
    const cases = await casesIn(local, (await readText(report)) ?? "", cwd, files);
    // Test selection ignores the report only at the top folder. In a package it would count as a changed file.
    if (folder !== ".") await rm(report, { force: true });
    if (cases) run = withCases(run, cases);
    else
      local.say(
        `warning: the tests wrote no readable JUnit report to ${posix.relative(worktree.root, report)}; check gates.junit`,
      );
  }
  // Tests that the report lists as failed did run, whatever else is missing.
  if (failedFiles(run).length === 0) requireStarted(local, command, run);
  return run;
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
