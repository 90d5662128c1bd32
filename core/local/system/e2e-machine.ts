import { execFile, spawn } from "node:child_process";
import { mkdir, readFile, rm } from "node:fs/promises";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { dig } from "../../base/documents/conform.js";
import { Failure } from "../../base/failure.js";
import type { Load } from "../guards/rules/load.js";
import { hasProgram } from "./has-program.js";
import { type RunOptions, runInGroup } from "./processes.js";

/** Stops two runs from using one name, and owns the run's temporary directory. */
export interface RunLock {
  /** Gives the exit code. Nothing the command started outlives the call. */
  run(command: readonly string[], signal: AbortSignal): Promise<number>;
  /** Runs a shell command of the user's under a time limit, and gives its exit code. */
  shell(script: string): Promise<number>;
  /** Registers a teardown command that runs if this process is killed. */
  ifKilled(teardown: string): void;
  release(): Promise<void>;
}

export interface E2eMachine {
  environment: Readonly<Record<string, string | undefined>>;
  has(program: string): Promise<boolean>;
  lock(name: string): Promise<RunLock | { heldAt: string }>;
  load(): Promise<Load>;
  /** Returns early on the signal. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

const SHELL_LIMIT_MS = 120_000;
/** Runs the teardown that it was sent once its input closes, which happens even if this process gets SIGKILL. */
const CLEANUP_SCRIPT = 'teardown=$(cat); sleep 1; sh -c "$teardown"; rm -rf "$TEAMGATE_RUN_DIR"';

/** The user's shell commands run in `root`. */
export function e2eMachine(root: string, onOutput: RunOptions["onOutput"]): E2eMachine {
  return {
    environment: process.env,
    has: hasProgram,
    lock: (name) => lock(name, { cwd: root, onOutput }),
    load: readLoad,
    sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => {}),
  };
}

/** The directory is the lock too: only one `mkdir` can succeed. */
async function lock(name: string, { cwd, onOutput }: RunOptions): Promise<RunLock | { heldAt: string }> {
  const directory = join(tmpdir(), `${name}.teamgate-run`);
  try {
    await mkdir(directory, { mode: 0o700 });
  } catch (error) {
    if (dig(error, "code") === "EEXIST") return { heldAt: directory };
    throw error;
  }
  const env = { TEAMGATE_RUN: name, TEAMGATE_RUN_DIR: directory, TMPDIR: directory };
  const cleanup = spawn("/bin/sh", ["-c", CLEANUP_SCRIPT], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  cleanup.on("error", () => {}).stdin.on("error", () => {});
  const run = async (command: readonly string[], from: string, signal: AbortSignal): Promise<number> =>
    (await runInGroup(command, { cwd: from, env, signal, onOutput })).code;
  return {
    run: (command, signal) => run(command, process.cwd(), signal),
    shell: (script) => run(["sh", "-c", script], cwd, AbortSignal.timeout(SHELL_LIMIT_MS)),
    ifKilled: (teardown) => cleanup.stdin.write(teardown),
    async release(): Promise<void> {
      await rm(directory, { recursive: true, force: true, maxRetries: 3 }).finally(() => cleanup.kill("SIGKILL"));
    },
  };
}

async function readLoad(): Promise<Load> {
  // The load average is the whole machine's, so it is shared among all its cores, not only those we may use.
  const perCore = (loadavg()[0] ?? 0) / Math.max(cpus().length, 1);
  return { perCore, ...(await (process.platform === "darwin" ? macMemory() : linuxMemory())) };
}

async function linuxMemory(): Promise<Omit<Load, "perCore">> {
  const field = fieldsOf(await readFile("/proc/meminfo", "utf8"));
  return {
    freeMemoryPercent: percent(field("MemAvailable"), field("MemTotal")),
    swapPercent: percent(field("SwapTotal") - field("SwapFree"), field("SwapTotal")),
  };
}

/** `os.freemem()` leaves out the cache there, and is near zero on an idle Mac. */
async function macMemory(): Promise<Omit<Load, "perCore">> {
  const asked = ["kern.memorystatus_level", "vm.swapusage"];
  const field = fieldsOf((await promisify(execFile)("/usr/sbin/sysctl", asked, { env: { LC_ALL: "C" } })).stdout);
  return { freeMemoryPercent: field("memorystatus_level"), swapPercent: percent(field("used"), field("total")) };
}

function fieldsOf(text: string): (name: string) => number {
  return (name) => {
    const digits = new RegExp(String.raw`\b${name} ?[:=]\s*([\d.]+)`).exec(text)?.[1];
    if (!digits) throw new Failure("threw", `this system does not report ${name}`);
    return Number(digits);
  };
}

function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : (100 * part) / whole;
}
