import { readText } from "../../adapters/read-text.js";
import { Failure } from "../../base/failure.js";
import type { Selected } from "../selection/describe.js";
import { groupByPackage } from "../selection/test-commands.js";
import type { ChangedLine } from "../system/git/patch.js";
import { runShell } from "../system/shell.js";
import { openMarkers } from "./hourly-record.js";
import type { LocalContext } from "./local-context.js";
import { installAdvice, lacksDependencies, requireOwnPackages, requireStarted } from "./not-installed.js";
import { blocks, describeMarker } from "./rules/marker.js";
import { type LocatedText, type PrivatePattern, privateHits, readPrivatePatterns } from "./rules/private-patterns.js";
import { describeFlakes, describeTimings, failedFiles, joinRuns, type TestRun } from "./rules/test-run.js";
import { runSuite, runTests } from "./run-tests.js";

// The steps that the light check and the push gate share.

export interface StepFailure {
  step: "private-scan" | "typecheck" | "signatures" | "tests";
  /** The test files that failed, where they are known. */
  files: string[];
  /** The end of the step's output. */
  output: string;
}

/** Runs `gates.typecheck`. A step returns null unless it failed. */
export async function typecheckStep(local: LocalContext): Promise<StepFailure | null> {
  const { settings, worktree, signal, say, show } = local;
  const command = settings.gates.typecheck;
  const result = command ? await runShell(command, { cwd: worktree.root, signal, onOutput: show }) : null;
  if (command && result) requireStarted(local, command, result);
  const outcome = result && (result.code === 0 ? "passed" : `failed with exit code ${result.code}`);
  if (!signal.aborted) say(`typecheck: ${outcome ?? "skipped, because gates.typecheck is not set"}`);
  return result?.code ? withInstallHint(local, { step: "typecheck", files: [], output: result.tail }) : null;
}

export async function testStep(local: LocalContext, selection: Selected, timed: boolean): Promise<StepFailure | null> {
  const files = selection.selected.map(({ file }) => file);
  if (files.length + selection.suite.length > 0) requireOwnPackages(local);
  const run = runsSuite(local, selection)
    ? await runSuiteAndPackages(local, selection, files)
    : await runTests(local, { files, exitIds: selection.exitIds, timed });
  if (!local.signal.aborted) for (const line of [...describeTimings(run), ...describeFlakes(run)]) local.say(line);
  return run.code === 0 ? null : withInstallHint(local, { step: "tests", files: failedFiles(run), output: run.tail });
}

/** A workspace's suite command may run only the top package's tests, so the others that the change reaches run too. */
async function runSuiteAndPackages(local: LocalContext, { selected }: Selected, all: string[]): Promise<TestRun> {
  const { gates } = local.settings;
  const suite = await runSuite(local, all);
  if (suite.code !== 0 || gates.selection !== "complete") return suite;
  const reached = selected.flatMap(({ file, reason }) => (reason.startsWith("suite for ") ? [] : file));
  const groups = groupByPackage(reached, gates, local.worktree.read).filter(({ folder }) => folder !== ".");
  return joinRuns([suite, await runTests(local, { files: groups.flatMap(({ files }) => files) })]);
}

function withInstallHint(local: LocalContext, failure: StepFailure): StepFailure {
  if (!lacksDependencies(local)) return failure;
  const hint = `there is no node_modules folder here, which may be the cause: ${installAdvice(local)}`;
  local.say(hint);
  return { ...failure, output: `${failure.output}\n${hint}` };
}

/** Whether to run the suite command. If `gates.suite` is not set, the selected tests are run instead. */
export function runsSuite({ settings }: LocalContext, { suite, selected }: Selected): boolean {
  return suite.length > 0 && (settings.gates.suite !== undefined || selected.length === 0);
}

export async function privatePatternsOf({ envOptions, notes }: LocalContext): Promise<PrivatePattern[]> {
  const path = envOptions.privatePatterns ?? `${notes.dir}/private-patterns.txt`;
  const text = await readText(path);
  if (text === null && envOptions.privatePatterns) {
    throw new Failure(
      "patterns",
      `GATE_PRIVATE_PATTERNS names ${path}, which does not exist`,
      "correct the path, or unset GATE_PRIVATE_PATTERNS",
    );
  }
  return readPrivatePatterns(path, text ?? "");
}

/** Scans each commit for private text, because text that a later commit removes is still pushed. */
export async function scanCommits(
  { clone }: LocalContext,
  patterns: readonly PrivatePattern[],
  range: { known: readonly string[]; tip: string },
): Promise<{ commit: string; hit: string }[]> {
  const hits: { commit: string; hit: string }[] = [];
  if (patterns.length === 0) return hits;
  for await (const { commit, message, added } of clone.textsOf(range.known, range.tip)) {
    const texts = [{ location: `commit:${commit}`, line: 1, text: message }, ...added.map(toLocatedText)];
    for (const hit of privateHits(texts, patterns)) hits.push({ commit, hit });
  }
  return hits;
}

export function toLocatedText({ file, line, text }: ChangedLine): LocatedText {
  return { location: file, line, text };
}

/** Markers only produce a warning here, because the fix for one has to be checked and pushed too. */
export async function warnOfMarkers(local: LocalContext, branch: string): Promise<void> {
  for (const marker of await openMarkers(local)) {
    if (blocks(marker, branch)) local.say(`warning: ${describeMarker(marker)}`);
  }
}
