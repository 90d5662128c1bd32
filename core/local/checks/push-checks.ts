import { Failure } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { redactor } from "../../policy/redact.js";
import { checkRange } from "../commits/check-range.js";
import { commitDifferences, describeDifferences, describeSummary } from "../commits/report.js";
import { type Selected, uncheckedIn } from "../selection/describe.js";
import { type Branch, trunkOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import { noteResult } from "./last-failure.js";
import { type LocalContext, stopIfAborted, withLogFile } from "./local-context.js";
import { privatePatternsOf, scanStep } from "./private-scan.js";
import { withoutLineBreaks } from "./rules/report.js";
import { selectTests } from "./select-tests.js";
import { type GateResult, runsSuite, type StepFailure, showSelection, testStep, typecheckStep } from "./steps.js";
import { queueSweep } from "./sweep-queue.js";

/** A branch with no uncommitted changes, and the remote's default branch to compare it with. */
export interface Pushable {
  branch: string;
  commit: string;
  trunk: Branch;
}

export interface PushChecks extends Pushable, GateResult {
  /** The `.ok` file, written only when every step passed. It and `log` are relative to the notes folder. */
  stamp: string | null;
  log: string;
}

/** Throws a `Failure` unless HEAD is on a clean branch that the push gate may push. */
export async function requirePushable({ worktree }: LocalContext): Promise<Pushable> {
  const [branch, commit, trunk] = await Promise.all([worktree.branch(), worktree.resolve("HEAD"), trunkOf(worktree)]);
  if (!branch || !commit)
    throw new Failure(
      "detached",
      "HEAD is detached, or its branch has no commit",
      "run git switch -c <new branch>, and commit your work there",
    );
  refuseTrunk(`refs/heads/${branch}`, trunk);
  const [dirty, ...more] = (await worktree.list(commit)).changed;
  if (dirty) {
    const what = more.length > 0 ? `${dirty} and ${more.length} more` : dirty;
    throw new Failure(
      "dirty",
      `there are uncommitted changes: ${what}`,
      "commit them, or set them aside with git stash -u, and push again",
    );
  }
  // A local default branch may hold commits that were never pushed, and so never scanned.
  if (!trunk?.isRemote) throw noRemoteTrunk(trunk);
  return { branch, commit, trunk };
}

export function noRemoteTrunk(trunk: Branch | null): Failure {
  const name = trunk?.name ?? "main";
  const repair = `run git fetch origin. In a new repository, first run git remote add origin <url> and git push origin ${name}`;
  return new Failure("base", `there is no origin/${name} to compare with`, repair);
}

export function refuseTrunk(ref: string, trunk: Branch | null): void {
  const name = ["main", trunk?.name].find((known) => ref === `refs/heads/${known}`);
  if (name)
    throw new Failure(
      "main",
      `the push gate does not push from or to ${name}`,
      "run git switch -c <new branch>, push that branch, and open a pull request",
    );
}

/** Every step of the push gate but the push. */
export async function checkForPush(outer: LocalContext, target: Pushable): Promise<PushChecks> {
  const { branch, commit, trunk } = target;
  const stem = `gate/${await fileNameOf(outer.notes, branch)}-${commit}`;
  const [stamp, log] = [`${stem}.ok`, `${stem}.log`];
  await outer.notes.remove(stamp);
  const local = await withLogFile(outer, log);
  const selection = await selectTests(local, local.envOptions.base ?? trunk.commit);
  const patterns = await privatePatternsOf(local);
  const leak = await scanStep(local, patterns, trunk, commit);
  const shown = await showSelection(local, selection, branch, redactor(patterns));

  const failure =
    leak ??
    (await typecheckStep(local)) ??
    (await signatureStep(local, target, outer.say)) ??
    // Timing each file can take a process for each, which is too slow for a complete selection.
    (await testStep(local, selection, local.settings.gates.selection !== "complete"));
  stopIfAborted(local.signal);
  await noteResult(local, "push-gate", failure);
  if (failure) return { ...target, shown, failure, stamp: null, log, sweep: null };

  if ((await local.worktree.list(commit)).changed.length > 0) {
    local.say(`warning: files changed while the checks ran; only commit ${shortSha(commit)} is recorded as checked`);
  }
  await local.notes.write(stamp, stampText(local, target, selection));
  const deferred = [...selection.deferred, ...selection.hourly];
  const sweep = local.envOptions.queuesSweeps ? await queueSweep(local, target, { ...selection, deferred }) : null;
  return { ...target, shown, failure, stamp, log, sweep };
}

function stampText(local: LocalContext, { commit, branch }: Pushable, selection: Selected): string {
  const words = [commit, branch, local.settings.gates.typecheck ? "typecheck" : "no-typecheck"];
  const none = runsSuite(local, selection) ? "suite" : "no-test-files";
  words.push(selection.selected.map(({ file }) => file).join(" ") || none);
  const unchecked = uncheckedIn(selection);
  if (unchecked.length > 0) words.push(`unaccounted: ${unchecked.join(" ")}`);
  return `${withoutLineBreaks(words.join(" "))}\n`;
}

/** The details quote forbidden text, so they are printed but kept out of the log file. */
async function signatureStep(
  local: LocalContext,
  target: Pushable,
  sayUnlogged: LocalContext["say"],
): Promise<StepFailure | null> {
  const ref = `${target.trunk.commit}..${target.commit}`;
  if ((await local.history.count([ref])) === 0) return null;
  const policy = await local.policy();
  const { commits, summary } = await checkRange(local.history, policy, { ref });
  for (const line of describeDifferences(commitDifferences(commits, policy), policy.commits)) sayUnlogged(line);
  const output = `${policy.requiresSignatures ? "signatures" : "forbidden patterns"}: ${describeSummary(summary)}`;
  local.say(output);
  return summary.ok ? null : { step: "signatures", files: [], output };
}
