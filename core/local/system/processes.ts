import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { dig } from "../../base/documents/conform.js";
import { Failure, messageOf } from "../../base/failure.js";

const GRACE_MS = 2000;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
/**
 * Kills the program's group when its input closes, which happens even if this process gets SIGKILL. Sending it a line
 * makes it exit without killing anything.
 */
const WATCHDOG_SCRIPT = 'read -r _ || kill -s KILL -- "-$1"';
/** Delays the program until its watchdog has started. Otherwise a kill in between would leave it running forever. */
const WAIT_THEN_EXEC = 'read -r _ <&3 && exec "$@" 3<&-';

export interface RunOptions {
  cwd: string;
  /** Added to this process's environment. Undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Aborting it ends the whole tree. */
  signal?: AbortSignal;
  onOutput?(text: string, stream: "stdout" | "stderr"): void;
  /** By default the program gets no standard input. */
  input?: "inherit";
  /** Runs while the program does. Processes left in the program's group are killed only after this returns. */
  watch?(leader: number, exited: Promise<unknown>): Promise<void>;
}

export interface ExitStatus {
  /** As a shell gives it: 128 plus the signal's number when one ended the program. */
  code: number;
  signal: NodeJS.Signals | null;
}

/** Runs a program in a process group of its own. Nothing in that group outlives the call. */
export async function runInGroup(command: readonly string[], options: RunOptions): Promise<ExitStatus> {
  const { cwd, signal, onOutput } = options;
  if (signal?.aborted) return endedBy("SIGTERM");
  const env = { ...process.env, ...options.env };
  const child = spawn("/bin/sh", ["-c", WAIT_THEN_EXEC, "sh", ...command], {
    cwd,
    env,
    detached: true,
    stdio: [options.input ?? "ignore", "pipe", "pipe", "pipe"],
  });
  const { pid } = child;
  if (pid === undefined) {
    throw new Failure("threw", `${command[0]} could not run: ${messageOf((await once(child, "error"))[0])}`);
  }
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG_SCRIPT, "sh", String(pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // The program can still run if the watchdog fails.
  watchdog.on("error", () => {}).stdin.on("error", () => {});
  const startPipe = child.stdio[3];
  if (startPipe instanceof Writable) startPipe.on("error", () => {}).end("\n");
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (text: string) => onOutput?.(text, stream));
  }

  let killing: Promise<void> | undefined;
  const stop = (): void => {
    killing ??= killTree(pid);
  };
  signal?.addEventListener("abort", stop);
  const closed = once(child, "close");
  const exited = once(child, "exit");
  await Promise.all([exited, options.watch?.(pid, exited)]);
  signal?.removeEventListener("abort", stop);
  if (send(-pid, 0)) stop();
  await killing;
  watchdog.stdin.end("\n");
  // A daemon that left the tree may hold the pipes open for ever.
  await Promise.race([closed, sleep(GRACE_MS, null, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  return child.signalCode ? endedBy(child.signalCode) : { code: child.exitCode ?? 1, signal: null };
}

/** Ends a group's leader, its group and their descendants in other groups: TERM first, KILL for what stays. */
async function killTree(leader: number): Promise<void> {
  const tree = treeOf(leader, await listProcesses());
  const targets = [-leader, ...tree.filter(({ group }) => group !== leader).map(({ pid }) => pid)];
  for (const target of targets) send(target, "SIGTERM");
  const remains = async (): Promise<boolean> =>
    targets.some((target) => send(target, 0)) &&
    (await listProcesses()).some(({ pid, group }) => group === leader || targets.includes(pid));
  for (const deadline = Date.now() + GRACE_MS; Date.now() < deadline && (await remains()); ) await sleep(40);
  for (const target of targets) send(target, "SIGKILL");
}

/**
 * Runs work with INT, TERM and HUP turned into an abort whose reason is the signal's name.
 * Further signals are ignored until the work returns, so that its clean-up cannot be cut short.
 */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const abort = (name: NodeJS.Signals): void => controller.abort(name);
  for (const name of STOP_SIGNALS) process.on(name, abort);
  try {
    return await work(controller.signal);
  } finally {
    if (!controller.signal.aborted) for (const name of STOP_SIGNALS) process.off(name, abort);
  }
}

/** Waits, but returns early on an abort. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return sleep(Math.max(ms, 0), undefined, { signal }).catch(() => {});
}

/** A process's start time, which distinguishes it from a later process with the same id. Null if it is dead. */
export async function startTimeOf(pid: number): Promise<string | null> {
  if (pid <= 0 || !send(pid, 0)) return null;
  const [state = "", ...start] = (await ps(["-o", "stat=", "-o", "lstart=", "-p", String(pid)])).trim().split(/\s+/);
  return state.startsWith("Z") ? null : start.join(" ");
}

interface ProcessInfo {
  pid: number;
  parent: number;
  group: number;
}

/** Zombies are left out: in a container without an init, nothing ever reaps them. */
export async function listProcesses(): Promise<ProcessInfo[]> {
  const table = await ps(["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat="]);
  return [...table.matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/gm)].map(([, pid, parent, group]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
  }));
}

export function treeOf(leader: number, all: readonly ProcessInfo[]): ProcessInfo[] {
  const tree = new Set(all.filter(({ group }) => group === leader));
  for (const { pid } of tree) for (const other of all) if (other.parent === pid) tree.add(other);
  return [...tree];
}

/** Empty where there is no `ps`, as in slim containers; the process group alone is used then. */
export function ps(args: readonly string[]): Promise<string> {
  const env = { PATH: process.env.PATH, LC_ALL: "C", TZ: "UTC" };
  return new Promise((resolve) => execFile("ps", args, { env, maxBuffer: 2 ** 26 }, (_, stdout) => resolve(stdout)));
}

/** Whether the target, a process or a negated group id, exists. */
function send(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch (error) {
    return dig(error, "code") === "EPERM";
  }
}

function endedBy(signal: NodeJS.Signals): ExitStatus {
  return { code: 128 + constants.signals[signal], signal };
}
