import { Failure } from "../../base/failure.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { redactor } from "../../policy/redact.js";
import type { Selected } from "../selection/describe.js";
import { withinBudget } from "./budget.js";
import { noteResult } from "./last-failure.js";
import { type LocalContext, stopIfAborted } from "./local-context.js";
import { privatePatternsOf, scanWork } from "./private-scan.js";
import { commandsFor } from "./run-tests.js";
import { selectTests } from "./select-tests.js";
import { acquireAny, LIGHT_SLOTS } from "./slots.js";
import { type GateResult, showSelection, testStep, typecheckStep } from "./steps.js";
import { queueSweep, restartSweeps } from "./sweep-queue.js";

interface LightCheck extends GateResult {
  selection: Selected;
  privateHits: string[];
}

/** Checks the working tree against `base`. On a signal or a timeout it releases its slot and throws a `Failure`. */
export async function lightCheck(local: LocalContext, base?: string): Promise<LightCheck> {
  await using _slot = await acquireAny(local, LIGHT_SLOTS, Number.POSITIVE_INFINITY);
  const { lightLimitMs } = local.envOptions;
  const watchdog = AbortSignal.timeout(lightLimitMs);
  try {
    return await check({ ...local, signal: AbortSignal.any([local.signal, watchdog]) }, base);
  } catch (error) {
    if (local.signal.aborted || !watchdog.aborted) throw error;
    const repair = `list the slow test files under gates.heavy in ${SETTINGS_PATH}, or raise LIGHT_CHECK_MAX_MIN`;
    throw new Failure("timed-out", `the light check was stopped at its time limit of ${lightLimitMs / 1000} s`, repair);
  }
}

async function check(local: LocalContext, base: string | undefined): Promise<LightCheck> {
  const { worktree, envOptions, say } = local;
  const [selection, branch, head] = await Promise.all([
    selectTests(local, base).then((all) => withinBudget(local, all)),
    worktree.branch().then((name) => name ?? "HEAD"),
    worktree.resolve("HEAD").then((commit) => commit ?? "HEAD"),
  ]);
  const patterns = await privatePatternsOf(local);
  const withhold = redactor(patterns);
  const shown = await showSelection(local, selection, branch, withhold);
  const privateHits = await scanWork(local, patterns, selection.base, head);
  for (const hit of privateHits) say(`warning: the push gate will refuse the private text at ${hit}`);

  let sweep: string | null = null;
  if (envOptions.queuesSweeps) {
    await restartSweeps(local);
    // Fail now if there is no command for the deferred files, because nobody watches the sweep.
    commandsFor(local, { files: selection.deferred.map(({ file }) => file) });
    sweep = await queueSweep(local, { branch, commit: head }, selection);
  }
  const redacted = { ...local, say: (line: string): void => say(withhold(line)) };
  const failed = (await typecheckStep(redacted)) ?? (await testStep(redacted, selection, false));
  const failure = failed && { ...failed, files: failed.files.map(withhold) };
  stopIfAborted(local.signal);
  await noteResult(local, "light-check", failure);
  return { selection, shown, failure, privateHits, sweep };
}
