import { spawn } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { dig } from "../../base/documents/conform.js";
import type { Load } from "../guards/rules/load.js";
import { hasProgram } from "./has-program.js";
import { type RunOptions, runInGroup } from "./processes.js";
import { readLoad } from "./read-load.js";

/** A run's name, held against other runs, and its temporary directory. */
export interface RunLock {
  /** Gives the exit code. Nothing the command started outlives the call. */
  run(command: readonly string[], signal: AbortSignal): Promise<number>;
  /** Runs a shell command of the user's under a time limit, and gives its exit code. */
  shell(script: string): Promise<number>;
  /** From now on, this runs even if our own process is killed outright. */
  ifKilled(teardown: string): void;
  release(): Promise<void>;
}

export interface E2eMachine {
  environment: Readonly<Record<string, string | undefined>>;
  has(program: string): Promise<boolean>;
  claim(name: string): Promise<RunLock | { heldAt: string }>;
  load(): Promise<Load>;
  /** Returns early on the signal. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

const SHELL_LIMIT_MS = 120_000;
/** Its input closes when this process dies, even by SIGKILL. It then runs what it was sent. */
const JANITOR = 'teardown=$(cat); sleep 1; sh -c "$teardown"; rm -rf "$TEAMGATE_RUN_DIR"';

/** The user's shell commands run in `root`. */
export function e2eMachine(root: string, onOutput: RunOptions["onOutput"]): E2eMachine {
  return {
    environment: process.env,
    has: hasProgram,
    claim: (name) => claim(name, { cwd: root, onOutput }),
    load: readLoad,
    sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => {}),
  };
}

/** The directory is the lock too: only one `mkdir` can succeed. */
async function claim(name: string, { cwd, onOutput }: RunOptions): Promise<RunLock | { heldAt: string }> {
  const directory = join(tmpdir(), `${name}.teamgate-run`);
  try {
    await mkdir(directory, { mode: 0o700 });
  } catch (error) {
    if (dig(error, "code") === "EEXIST") return { heldAt: directory };
    throw error;
  }
  const env = { TEAMGATE_RUN: name, TEAMGATE_RUN_DIR: directory, TMPDIR: directory };
  const janitor = spawn("/bin/sh", ["-c", JANITOR], {
    cwd,
    env: { ...process.env, ...env },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  janitor.on("error", () => {}).stdin.on("error", () => {});
  const run = async (command: readonly string[], from: string, signal: AbortSignal): Promise<number> =>
    (await runInGroup(command, { cwd: from, env, signal, onOutput })).code;
  return {
    run: (command, signal) => run(command, process.cwd(), signal),
    shell: (script) => run(["sh", "-c", script], cwd, AbortSignal.timeout(SHELL_LIMIT_MS)),
    ifKilled: (teardown) => janitor.stdin.write(teardown),
    async release(): Promise<void> {
      await rm(directory, { recursive: true, force: true, maxRetries: 3 }).finally(() => janitor.kill("SIGKILL"));
    },
  };
}
