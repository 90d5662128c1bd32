import { Failure } from "../../base/failure.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { redactor } from "../../policy/redact.js";
import { intervalOf, LIGHT_CHECK_BUDGET } from "../../policy/settings.js";
import { fitToBudget } from "../selection/budget.js";
import { describeSelection, redactSelection, type Selected } from "../selection/describe.js";
import { layoutOf } from "../selection/layout.js";
import { trunkOf } from "./branches.js";
import { type LocalContext, stopIfAborted } from "./local-context.js";
import { type PrivatePattern, privateHits } from "./rules/private-patterns.js";
import { commandsFor } from "./run-tests.js";
import { selectTests } from "./select-tests.js";
import { LIGHT_SLOTS, withAnyLock } from "./slots.js";
import {
  privatePatternsOf,
  type StepFailure,
  scanCommits,
  testStep,
  toLocatedText,
  typecheckStep,
  warnOfMarkers,
} from "./steps.js";
import { queueSweep, restartSweeps } from "./sweep-queue.js";
import { readTimings } from "./timings.js";

export interface LightCheck {
  selection: Selected;
  /** The selection with private names redacted, for display. */
  shown: Selected;
  /** Null when it passed. */
  failure: StepFailure | null;
  privateHits: string[];
  /** The key of the hub sweep that will run the deferred files. */
  sweep: string | null;
}

/** Checks the working tree against `base`. On a signal or a timeout it releases its slot and throws a `Failure`. */
export function lightCheck(local: LocalContext, base?: string): Promise<LightCheck> {
  return withAnyLock(local, LIGHT_SLOTS, async () => {
    const { lightLimitMs } = local.envOptions;
    const watchdog = AbortSignal.timeout(lightLimitMs);
    const result = await check({ ...local, signal: AbortSignal.any([local.signal, watchdog]) }, base);
    stopIfAborted(local.signal);
    if (!watchdog.aborted) return result;
    const message = `the light check was stopped at its time limit of ${lightLimitMs / 1000} s`;
    throw new Failure(
      "timed-out",
      message,
      `list the slow test files under gates.heavy in ${SETTINGS_PATH}, or raise LIGHT_CHECK_MAX_MIN`,
    );
  });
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
  const shown = redactSelection(selection, withhold);
  for (const line of describeSelection(shown)) say(line);
  await warnOfMarkers(local, branch);
  const hits = await scanWork(local, patterns, selection.base, head);
  for (const hit of hits) say(`warning: the push gate will refuse the private text at ${hit}`);

  let sweep: string | null = null;
  if (envOptions.queuesSweeps) {
    await restartSweeps(local);
    if (selection.deferred.length > 0) {
      commandsFor(local, { files: selection.deferred.map(({ file }) => file) });
      sweep = await queueSweep(local, { branch, commit: head }, selection);
    }
  }
  const redacted = { ...local, say: (line: string): void => say(withhold(line)) };
  const failed = (await typecheckStep(redacted)) ?? (await testStep(redacted, selection, false));
  const failure = failed && { ...failed, files: failed.files.map(withhold) };
  return { selection, shown, failure, privateHits: hits, sweep };
}

/** Under `selection: complete`, defers the tests that would take the check past its budget. */
async function withinBudget({ settings, notes }: LocalContext, selection: Selected): Promise<Selected> {
  const { isComplete, isHeavy } = layoutOf(settings.gates);
  if (!isComplete || selection.suite.length > 0) return selection;
  const seconds = intervalOf(settings.policies["light-check"].budget ?? LIGHT_CHECK_BUDGET) / 1000;
  return { ...selection, ...fitToBudget(selection.selected, await readTimings(notes), { seconds, isHeavy }) };
}

/** Looks for private text in the branch's commits and in uncommitted changes. */
async function scanWork(local: LocalContext, patterns: PrivatePattern[], base: string, tip: string): Promise<string[]> {
  if (patterns.length === 0) return [];
  // Skip commits on the remote's default branch: they are already published, and a round must be able to merge them.
  const trunk = await trunkOf(local.worktree);
  const known = trunk?.isRemote ? [base, trunk.commit] : [base];
  const committed = (await scanCommits(local, patterns, { known, tip })).map(({ hit }) => hit);
  const pending = (await local.worktree.changedLines(tip)).filter(({ added }) => added).map(toLocatedText);
  return [...new Set([...committed, ...privateHits(pending, patterns)])];
}
