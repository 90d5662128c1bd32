import { spawn } from "node:child_process";
import { mkdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { EndToEndReport } from "../../../schema/generated/reports/guard-e2e.js";
import { Failure } from "../../base/failure.js";
import { hasProgram } from "../system/has-program.js";
import { type Load, readLoad } from "../system/machine-load.js";
import { hasCode } from "../system/notes.js";
import { pause, type RunOptions, runInGroup } from "../system/processes.js";

const CI_VARIABLES = ["CI", "GITHUB_ACTIONS", "JENKINS_URL", "TEAMCITY_VERSION", "TF_BUILD"];
const POLL_MS = 1000;
const SHELL_LIMIT_MS = 120_000;
/** Runs the teardown that it was sent once its input closes, which happens even if this process gets SIGKILL. */
const CLEANUP_SCRIPT = 'teardown=$(cat); sleep 1; sh -c "$teardown"; rm -rf "$TEAMGATE_RUN_DIR"';

/** `cwd` is where the `exists` and `teardown` commands run. */
export interface E2ePlan extends Pick<RunOptions, "cwd" | "onOutput"> {
  name: string;
  command: readonly string[];
  programs: readonly string[];
  exists: string | undefined;
  teardown: string | undefined;
  limits: Load;
  waitMs: number;
}

export type E2eResult = Pick<EndToEndReport, "outcome" | "message" | "code">;

export async function runE2e(plan: E2ePlan, signal: AbortSignal): Promise<E2eResult> {
  const { name, cwd, onOutput, teardown } = plan;
  const directory = join(tmpdir(), `${name}.teamgate-run`);
  const unfit = (await refuseMachine(plan)) ?? (await takeDirectory(name, directory));
  if (unfit) return unfit;

  const env = { ...process.env, TEAMGATE_RUN: name, TEAMGATE_RUN_DIR: directory, TMPDIR: directory };
  const shell = async (script: string): Promise<number> =>
    (await runInGroup(["sh", "-c", script], { cwd, env, onOutput, signal: AbortSignal.timeout(SHELL_LIMIT_MS) })).code;
  const cleanup = spawn("/bin/sh", ["-c", CLEANUP_SCRIPT], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  cleanup.on("error", () => {}).stdin.on("error", () => {});
  try {
    // Skip the teardown if the run does not start: anything with that name was created by someone else.
    if (plan.exists && doesExist(await shell(plan.exists)))
      return refusal(
        "already-running",
        `the exists command says that a run named ${name} already exists; end that run, or wait for it`,
      );
    const busy = await waitUntilQuiet(plan, signal);
    if (busy) return busy;

    if (teardown) cleanup.stdin.write(teardown);
    let teardownCode = 0;
    const { code } = await runInGroup(plan.command, { cwd: process.cwd(), env, onOutput, signal }).finally(async () => {
      if (teardown) teardownCode = await shell(teardown);
    });
    return resultOf(code, teardownCode, signal);
  } finally {
    await rm(directory, { recursive: true, force: true, maxRetries: 3 }).finally(() => cleanup.kill("SIGKILL"));
  }
}

async function refuseMachine({ programs, command }: E2ePlan): Promise<E2eResult | null> {
  const ci = CI_VARIABLES.find((name) => !/^(|0|false)$/i.test(process.env[name] ?? ""));
  if (ci) return refusal("in-ci", `${ci} is set, so this looks like a CI service; run it on a developer's machine`);
  const missing: string[] = [];
  for (const program of new Set([...programs, ...command.slice(0, 1)])) {
    if (!(await hasProgram(program))) missing.push(program);
  }
  if (missing.length === 0) return null;
  return refusal(
    "missing-program",
    `cannot find ${missing.join(", ")} on the PATH; install what is missing, and run this again`,
  );
}

/** The run's directory is its lock too: only one `mkdir` can succeed. */
async function takeDirectory(name: string, directory: string): Promise<E2eResult | null> {
  try {
    await mkdir(directory, { mode: 0o700 });
    return null;
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
    return refusal(
      "already-running",
      `a run named ${name} already exists; wait for it, or if it has ended, remove ${directory}`,
    );
  }
}

/** From 126 up, the `exists` command could not run or was killed, which does not mean that the run is absent. */
function doesExist(code: number): boolean {
  if (code < 126) return code === 0;
  const repair = "correct --exists, or guards.e2e.exists in the settings";
  throw new Failure("threw", `the exists command could not run (exit code ${code})`, repair);
}

async function waitUntilQuiet({ limits, waitMs }: E2ePlan, signal: AbortSignal): Promise<E2eResult | null> {
  for (let left = waitMs; !signal.aborted; left -= POLL_MS) {
    const exceeded = exceededLimits(await readLoad(), limits).join("; ");
    if (!exceeded) return null;
    if (left <= 0) {
      const cause = `the machine is still busy after ${waitMs / 1000} s: ${exceeded}. Try again when it is quieter`;
      return refusal("machine-busy", cause);
    }
    await pause(Math.min(left, POLL_MS), signal);
  }
  return { outcome: "interrupted", message: `stopped by ${signal.reason}`, code: null };
}

function exceededLimits({ perCore, freeMemoryPercent: free, swapPercent: swap }: Load, limits: Load): string[] {
  const exceeded: string[] = [];
  if (perCore > limits.perCore)
    exceeded.push(`load is ${perCore.toFixed(2)} per core, above the limit of ${limits.perCore}`);
  if (free < limits.freeMemoryPercent)
    exceeded.push(`free memory is ${free.toFixed(1)}%, below the limit of ${limits.freeMemoryPercent}%`);
  if (swap > limits.swapPercent)
    exceeded.push(`swap in use is ${swap.toFixed(1)}%, above the limit of ${limits.swapPercent}%`);
  return exceeded;
}

function resultOf(code: number, teardownCode: number, signal: AbortSignal): E2eResult {
  const also = teardownCode === 0 ? "" : `, and the teardown exited ${teardownCode}`;
  if (signal.aborted) return { outcome: "interrupted", message: `stopped by ${signal.reason}${also}`, code };
  const message = `the command exited ${code}${also}`;
  if (code !== 0) return { outcome: "failed", message, code };
  return { outcome: teardownCode === 0 ? "passed" : "teardown-failed", message, code };
}

function refusal(outcome: E2eResult["outcome"], cause: string): E2eResult {
  return { outcome, message: `not started: ${cause}`, code: null };
}
