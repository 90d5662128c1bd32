import { attempt, Failure } from "../../base/failure.js";
import { groupByPackage } from "../selection/test-commands.js";
import { recordTimings } from "./budget.js";
import { commandFor, type LocalContext } from "./local-context.js";
import { filesFailingIn } from "./rules/reported-files.js";
import { failedFiles, joinRuns, type TestRun, withRunsAlone } from "./rules/test-run.js";
import { runCommand, type TestCommand } from "./run-command.js";

/** Well under what Linux and macOS allow for one command's arguments. */
const ARGUMENT_BYTES = 100_000;

interface TestRequest {
  files: readonly string[];
  exitIds?: readonly string[];
  /** Times each file even when all pass, which without a JUnit report means one run for each. */
  timed?: boolean;
}

/** Runs test files in the worktree, and finds which fail. */
export async function runTests(local: LocalContext, request: TestRequest): Promise<TestRun> {
  const runs: TestRun[] = [];
  for (const group of commandsFor(local, request)) {
    if (!group.takesFiles) runs.push(await runCommand(local, group));
    else if (group.files.length === 1 || (request.timed && !local.settings.gates.junit)) {
      runs.push(await runSingly(local, [group]));
    } else for (const files of chunksOf(group.files)) runs.push(await runTogether(local, { ...group, files }));
  }
  return joinRuns(runs);
}

/** One test command for each package that holds some of these files. Throws a `Failure` if a file has no command. */
export function commandsFor(local: LocalContext, { files, exitIds = [] }: TestRequest): TestCommand[] {
  return groupByPackage(files, local.settings.gates, local.worktree.read).map((group) => {
    const command = group.command ?? commandFor(local, "test");
    return { ...group, command, exitIds, takesFiles: command.includes("{files}") };
  });
}

/** Runs the whole suite once. `files` are the test files that its report may name. */
export function runSuite(local: LocalContext, files: readonly string[]): Promise<TestRun> {
  return runCommand(local, { command: commandFor(local, "suite"), folder: ".", files, exitIds: [], takesFiles: false });
}

/**
 * After a failed run, runs alone each file that failed, or each of `files` when the run does not say which did.
 * The run stays failed even if they all pass, or if this is cut short.
 */
export async function rerunAlone(local: LocalContext, run: TestRun, request: TestRequest): Promise<TestRun> {
  const failed = failedFiles(run);
  const files = groupByPackage(failed.length > 0 ? failed : request.files, local.settings.gates, local.worktree.read)
    .filter(({ command }) => command?.includes("{files}"))
    .flatMap((group) => group.files);
  if (files.length === 0) return run;
  local.say(`running the files one at a time, to find which fail${failed.length > 0 ? " again" : ""}`);
  const alone = await attempt(() => runSingly(local, commandsFor(local, { ...request, files })));
  if (!(alone instanceof Failure)) return withRunsAlone(run, alone, filesFailingIn(run.tail, files));
  local.say(`warning: the files could not be run one at a time: ${alone.message}`);
  return run;
}

async function runTogether(local: LocalContext, group: TestCommand): Promise<TestRun> {
  const { run } = await runTimed(local, group);
  return run.code !== 0 && failedFiles(run).length === 0 ? rerunAlone(local, run, group) : run;
}

async function runSingly(local: LocalContext, groups: readonly TestCommand[]): Promise<TestRun> {
  const runs: TestRun[] = [];
  for (const group of groups) {
    for (const file of group.files) {
      const { run, seconds } = await runTimed(local, { ...group, files: [file] });
      runs.push({ ...run, files: [{ file, passed: run.code === 0, seconds }] });
    }
  }
  return joinRuns(runs);
}

async function runTimed(local: LocalContext, group: TestCommand): Promise<{ run: TestRun; seconds: number }> {
  const started = Date.now();
  const elapsed = (): number => (Date.now() - started) / 1000;
  const run = await runCommand(local, group).catch(async (error: unknown) => {
    // Time a stopped run too, so that the next light check defers the files that made this one time out.
    if (local.signal.aborted) await recordTimings(local, group.files, null, elapsed());
    throw error;
  });
  const seconds = elapsed();
  await recordTimings(local, group.files, run, seconds);
  return { run, seconds };
}

function* chunksOf(files: readonly string[]): Generator<string[]> {
  let chunk: string[] = [];
  let bytes = 0;
  for (const file of files) {
    chunk.push(file);
    bytes += Buffer.byteLength(file) + 1;
    if (bytes < ARGUMENT_BYTES) continue;
    yield chunk;
    [chunk, bytes] = [[], 0];
  }
  if (chunk.length > 0) yield chunk;
}
