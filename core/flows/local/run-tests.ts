import { posix } from "node:path";
import { failedFiles, joinRuns, NOTHING_RUN, type TestRun, withCases } from "../../paces/test-run.js";
import type { CommandOptions } from "../ports/machine.js";
import { commandFor, type Paces } from "./paces.js";

/** Well under what Linux and macOS allow for one command's arguments. */
const ARGUMENT_BYTES = 100_000;

export interface TestRequest {
  files: readonly string[];
  exitIds?: readonly string[];
  /** Times each file even when all pass, which without a JUnit report means one run for each. */
  timed?: boolean;
}

/** Runs test files in the worktree, and finds which fail. After an abort the result means nothing. */
export async function runTests(paces: Paces, request: TestRequest): Promise<TestRun> {
  if (request.files.length === 0) return NOTHING_RUN;
  const command = commandFor(paces, "test");
  if (!command.includes("{files}")) return runOnce(paces, command, request);
  if (request.files.length === 1 || (request.timed && !paces.settings.gates.junit)) return runSingly(paces, request);

  const runs: TestRun[] = [];
  for (const files of chunksOf(request.files)) {
    const run = await runOnce(paces, command, { ...request, files });
    runs.push(run.code !== 0 && failedFiles(run).length === 0 ? await blame(paces, run, { ...request, files }) : run);
  }
  return joinRuns(runs);
}

/** Runs the whole suite once. `files` are the test files that its report may name. */
export function runSuite(paces: Paces, files: readonly string[]): Promise<TestRun> {
  return runCommand(paces, commandFor(paces, "suite"), { files }, {});
}

/** Finds the files behind a failure by running each alone. The run stays failed even if they all pass. */
export async function blame(paces: Paces, run: TestRun, request: TestRequest): Promise<TestRun> {
  if (paces.signal.aborted || !paces.settings.gates.test?.includes("{files}")) return run;
  paces.say("running the files one at a time, to find which fail");
  return { ...run, files: (await runSingly(paces, request)).files };
}

async function runSingly(paces: Paces, request: TestRequest): Promise<TestRun> {
  const runs: TestRun[] = [];
  for (const file of request.files) {
    if (paces.signal.aborted) break;
    const started = paces.machine.now().getTime();
    const run = await runOnce(paces, commandFor(paces, "test"), { ...request, files: [file] });
    const seconds = (paces.machine.now().getTime() - started) / 1000;
    runs.push({ ...run, files: [{ file, passed: run.code === 0, seconds }] });
  }
  return joinRuns(runs);
}

function runOnce(paces: Paces, command: string, request: TestRequest): Promise<TestRun> {
  // A runner would take a leading dash for an option.
  const values = request.files.map((file) => (file.startsWith("-") ? `./${file}` : file));
  return runCommand(paces, command, request, { fill: { name: "files", values } });
}

async function runCommand(
  { worktree: { root }, settings, machine, signal, say, show }: Paces,
  command: string,
  { files, exitIds = [] }: TestRequest,
  extra: Pick<CommandOptions, "fill">,
): Promise<TestRun> {
  const report = settings.gates.junit && posix.resolve(root, settings.gates.junit);
  // An earlier run's report must not speak for this one.
  if (report) await machine.removeFile(report);
  const env = { TEAM_EXIT_IDS: exitIds.join(",") || undefined };
  const run = { ...NOTHING_RUN, ...(await machine.run(command, { cwd: root, env, signal, onOutput: show, ...extra })) };
  if (!report || signal.aborted) return run;

  const { readJunit } = await import("../../paces/junit.js");
  const known = new Set(files);
  const cases = readJunit((await machine.readFile(report)) ?? "", (name) => {
    const path = posix.relative(root, posix.resolve(root, name));
    return known.has(path) ? path : null;
  });
  if (!cases) say(`warning: the command left no readable JUnit report at ${settings.gates.junit}`);
  return cases ? withCases(run, cases) : run;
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
