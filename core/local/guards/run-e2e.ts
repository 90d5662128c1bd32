import type { EndToEndReport } from "../../../schema/generated/reports/guard-e2e.js";
import { Failure } from "../../base/failure.js";
import type { E2eMachine, RunLock } from "../system/e2e-machine.js";
import { ciVariable, exceededLimits, type Load } from "./rules/load.js";

const POLL_MS = 1000;

export interface E2ePlan {
  name: string;
  command: readonly string[];
  programs: readonly string[];
  exists: string | undefined;
  teardown: string | undefined;
  limits: Load;
  waitMs: number;
}

export type E2eResult = Pick<EndToEndReport, "outcome" | "message" | "code">;

export async function runE2e(machine: E2eMachine, plan: E2ePlan, signal: AbortSignal): Promise<E2eResult> {
  const ci = ciVariable(machine.environment);
  if (ci) return refusal("in-ci", `${ci} is set, so this looks like a CI service; run it on a developer's machine`);

  const missing: string[] = [];
  for (const program of new Set([...plan.programs, ...plan.command.slice(0, 1)])) {
    if (!(await machine.has(program))) missing.push(program);
  }
  if (missing.length > 0)
    return refusal(
      "missing-program",
      `cannot find ${missing.join(", ")} on the PATH; install what is missing, and run this again`,
    );

  const lock = await machine.lock(plan.name);
  if ("heldAt" in lock)
    return refusal(
      "already-running",
      `a run named ${plan.name} already exists; wait for it, or if it has ended, remove ${lock.heldAt}`,
    );
  try {
    // Skip the teardown if the run does not start: anything with that name was created by someone else.
    return (await reasonNotToStart(machine, lock, plan, signal)) ?? (await runAndTearDown(lock, plan, signal));
  } finally {
    await lock.release();
  }
}

async function reasonNotToStart(
  machine: E2eMachine,
  lock: RunLock,
  plan: E2ePlan,
  signal: AbortSignal,
): Promise<E2eResult | null> {
  const probe = plan.exists ? await lock.shell(plan.exists) : 1;
  if (probe === 0)
    return refusal(
      "already-running",
      `the exists command says that a run named ${plan.name} already exists; end that run, or wait for it`,
    );
  // From 126 up, the command could not run or was killed, which does not mean that the run is absent.
  if (probe >= 126)
    throw new Failure(
      "threw",
      `the exists command could not run (exit code ${probe})`,
      "correct --exists, or guards.e2e.exists in the settings",
    );

  for (let left = plan.waitMs; !signal.aborted; left -= POLL_MS) {
    const exceeded = exceededLimits(await machine.load(), plan.limits);
    if (exceeded.length === 0) return null;
    if (left <= 0)
      return refusal(
        "machine-busy",
        `the machine is still busy after ${plan.waitMs / 1000} s: ${exceeded.join("; ")}. Try again when it is quieter`,
      );
    await machine.sleep(Math.min(left, POLL_MS), signal);
  }
  return { outcome: "interrupted", message: `stopped by ${signal.reason}`, code: null };
}

async function runAndTearDown(lock: RunLock, { command, teardown }: E2ePlan, signal: AbortSignal): Promise<E2eResult> {
  if (teardown) lock.ifKilled(teardown);
  let tornDown = 0;
  const code = await lock.run(command, signal).finally(async () => {
    if (teardown) tornDown = await lock.shell(teardown);
  });
  const also = tornDown === 0 ? "" : `, and the teardown exited ${tornDown}`;
  if (signal.aborted) return { outcome: "interrupted", message: `stopped by ${signal.reason}${also}`, code };
  const outcome = code !== 0 ? "failed" : tornDown !== 0 ? "teardown-failed" : "passed";
  return { outcome, message: `the command exited ${code}${also}`, code };
}

function refusal(outcome: E2eResult["outcome"], cause: string): E2eResult {
  return { outcome, message: `not started: ${cause}`, code: null };
}
