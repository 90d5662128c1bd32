import { randomUUID } from "node:crypto";
import { cp, mkdir, mkdtemp, readFile, realpath, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Failure } from "../../base/failure.js";
import { clipped } from "../../base/strings.js";
import type { CommandResult } from "../guards/rules/transcript.js";
import { HOOK_VARIABLES } from "./git/git.js";
import { runInGroup } from "./processes.js";

export type ExampleRun = { kind: "ran"; results: CommandResult[] } | { kind: "stopped"; why: string };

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

/** Runs commands in one shell, in a fresh copy of a fixture, or in an empty folder for null. */
export async function runExample(
  fixture: string | null,
  scripts: readonly string[],
  options: ExampleOptions,
): Promise<ExampleRun> {
  const source = fixture === null ? null : join(options.fixtures, fixture);
  if (source && !(await stat(source).catch(() => null))?.isDirectory())
    return { kind: "stopped", why: `there is no fixture folder ${source}` };
  const scratch = await mkdtemp(join(tmpdir(), "teamgate-docs-"));
  try {
    const cwd = join(scratch, "in", basename(fixture ?? "none"));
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
  await runInGroup(["sh", "-c", SHELL, "sh", mark, log, ...scripts], {
    cwd,
    env: OUTSIDE_GIT,
    signal,
    onOutput,
  }).finally(() => timers.map(clearTimeout));
  if (options.signal.aborted) throw new Failure("threw", `stopped by ${options.signal.reason}`);
  if (typeof stop.signal.reason === "string") return { kind: "stopped", why: stop.signal.reason };

  const [setup, ...results] = partsOf(await readFile(log, "latin1"), mark);
  if (setup && setup.code !== 0)
    return {
      kind: "stopped",
      why: `the fixture's .setup.sh exited ${setup.code}\n${clipped(`${setup.output}`, 2000)}`.trim(),
    };
  if (results.length < scripts.length) return { kind: "stopped", why: "the shell ended before the last command" };
  return { kind: "ran", results: results.slice(0, scripts.length) };
}

function partsOf(log: string, mark: string): CommandResult[] {
  const parts = log.split(new RegExp(`${mark}(\\d+);`));
  return Array.from({ length: Math.floor(parts.length / 2) }, (_, index) => ({
    output: Buffer.from(parts[2 * index] ?? "", "latin1"),
    code: Number(parts[2 * index + 1]),
  }));
}
