import { randomUUID } from "node:crypto";
import { cp, mkdir, mkdtemp, readFile, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Failure } from "../../base/failure.js";
import { clipped } from "../../base/strings.js";
import { HOOK_VARIABLES } from "../system/git/git.js";
import { runInGroup } from "../system/processes.js";
import type { Example } from "./rules/examples.js";
import type { CommandResult } from "./rules/transcript.js";

/** What each command printed, or why the example did not run to its end. */
type ExampleRun = CommandResult[] | { why: string };

const MAX_OUTPUT = 1024 * 1024;
const OUTSIDE_GIT = Object.fromEntries(HOOK_VARIABLES.map((name) => [name, undefined]));

/**
 * $1 is the mark that ends each part of the output and $2 is the log; the commands follow.
 * `command eval` keeps a syntax error from ending the shell, and `(exit …)` restores `$?`.
 */
const SHELL = `_mark=$1 _log=$2 _code=0; shift 2
{ (
  if [ -f .setup.sh ]; then _setup=$(cat .setup.sh); rm .setup.sh; set -e; eval "$_setup"; set +e; fi
  printf '%s0;' "$_mark"
  for _script; do (exit $_code); command eval "$_script"; _code=$?; printf '%s%d;' "$_mark" $_code; done
); printf '%s%d;%s.' "$_mark" $? "$_mark"; } 2>&1 | tee "$_log"`;

export interface ExampleOptions {
  /** The folder that holds the fixtures. */
  fixtures: string;
  timeoutMs: number;
  signal: AbortSignal;
}

/** Runs an example's commands in one shell, in a fresh copy of its fixture. */
export async function runExample({ fixture, lines, commands }: Example, options: ExampleOptions): Promise<ExampleRun> {
  if (!lines[0]?.startsWith("$ ")) return { why: 'the example does not start with a "$ " command' };
  if (fixture === null)
    return { why: "the example declares no fixture: write fixture=<name>, or fixture=none, after console" };
  if (fixture.split(/[/\\]/).includes("..")) return { why: "the fixture must be inside the fixtures folder" };
  const source = fixture === "none" ? null : join(options.fixtures, fixture);
  if (source && !(await stat(source).catch(() => null))?.isDirectory())
    return { why: `there is no fixture folder ${source}` };

  const scripts = commands.map(({ script }) => script);
  const scratch = await mkdtemp(join(tmpdir(), "teamgate-docs-"));
  try {
    const cwd = join(scratch, "in", basename(fixture));
    await mkdir(cwd, { recursive: true });
    if (source) await cp(await realpath(source), cwd, { recursive: true, verbatimSymlinks: true });
    return await runShell(scripts, cwd, join(scratch, "log"), options);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runShell(
  scripts: readonly string[],
  cwd: string,
  log: string,
  options: ExampleOptions,
): Promise<ExampleRun> {
  const mark = `${randomUUID()}:`;
  const stop = new AbortController();
  const timers = [setTimeout(() => stop.abort(`it did not finish within ${options.timeoutMs} ms`), options.timeoutMs)];
  let printed = 0;
  let tail = "";
  const onOutput = (text: string): void => {
    printed += text.length;
    if (printed > MAX_OUTPUT) stop.abort("it printed more than 1 MiB");
    tail = tail.slice(-mark.length) + text;
    // A job left in the background holds the pipe open.
    if (tail.includes(`${mark}.`)) timers.push(setTimeout(() => stop.abort(), 250));
  };
  const signal = AbortSignal.any([stop.signal, options.signal]);
  const command = ["sh", "-c", SHELL, "sh", mark, log, ...scripts];
  await runInGroup(command, { cwd, env: OUTSIDE_GIT, signal, onOutput }).finally(() => timers.map(clearTimeout));
  if (options.signal.aborted) throw new Failure("threw", `stopped by ${options.signal.reason}`);
  if (typeof stop.signal.reason === "string") return { why: stop.signal.reason };

  const [setup, ...results] = partsOf(await readFile(log, "latin1"), mark);
  if (setup && setup.code !== 0)
    return { why: `the fixture's .setup.sh exited ${setup.code}\n${clipped(`${setup.output}`, 2000)}`.trim() };
  if (results.length < scripts.length) return { why: "the shell ended before the last command" };
  return results.slice(0, scripts.length);
}

function partsOf(log: string, mark: string): CommandResult[] {
  const parts = log.split(new RegExp(`${mark}(\\d+);`));
  return Array.from({ length: Math.floor(parts.length / 2) }, (_, index) => ({
    output: Buffer.from(parts[2 * index] ?? "", "latin1"),
    code: Number(parts[2 * index + 1]),
  }));
}
