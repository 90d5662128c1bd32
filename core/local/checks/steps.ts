import { describeSelection, redactSelection, type Selected } from "../selection/describe.js";
import { groupByPackage } from "../selection/test-commands.js";
import { openMarkers } from "./hourly-record.js";
import { type LocalContext, runShown } from "./local-context.js";
import { installAdvice, lacksDependencies, requireOwnPackages, requireStarted } from "./not-installed.js";
import { blocks, describeMarker } from "./rules/marker.js";
import { describeFlakes, describeTimings, failedFiles, joinRuns, type TestRun } from "./rules/test-run.js";
import { runSuite, runTests } from "./run-tests.js";

// The steps that the light check and the push gate share. A step returns null unless it failed.

export interface StepFailure {
  step: "private-scan" | "typecheck" | "signatures" | "tests";
  /** The test files that failed, where they are known. */
  files: string[];
  /** The end of the step's output. */
  output: string;
}

export interface GateResult {
  /** The selection without private names. */
  shown: Selected;
  failure: StepFailure | null;
  /** The key of the hub sweep that will run tests that were left out. */
  sweep: string | null;
}

/** Prints the selection and returns it as printed. Markers only get a warning, so that a fix can be checked and pushed. */
export async function showSelection(
  local: LocalContext,
  selection: Selected,
  branch: string,
  withhold: (path: string) => string,
): Promise<Selected> {
  const shown = redactSelection(selection, withhold);
  for (const line of describeSelection(shown)) local.say(line);
  for (const marker of await openMarkers(local)) {
    if (blocks(marker, branch)) local.say(`warning: ${describeMarker(marker)}`);
  }
  return shown;
}

export async function typecheckStep(local: LocalContext): Promise<StepFailure | null> {
  const command = local.settings.gates.typecheck;
  if (!command) {
    local.say("typecheck: skipped, because gates.typecheck is not set");
    return null;
  }
  const { code, tail } = await runShown(local, command, local.worktree.root);
  requireStarted(local, command, { code, tail });
  local.say(`typecheck: ${code === 0 ? "passed" : `failed with exit code ${code}`}`);
  return code === 0 ? null : withInstallHint(local, { step: "typecheck", files: [], output: tail });
}

export async function testStep(local: LocalContext, selection: Selected, timed: boolean): Promise<StepFailure | null> {
  const files = selection.selected.map(({ file }) => file);
  if (files.length + selection.suite.length > 0) requireOwnPackages(local);
  const run = runsSuite(local, selection)
    ? await runSuiteAndPackages(local, selection, files)
    : await runTests(local, { files, exitIds: selection.exitIds, timed });
  for (const line of [...describeTimings(run), ...describeFlakes(run)]) local.say(line);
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
