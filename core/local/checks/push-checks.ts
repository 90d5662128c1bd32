import { Failure } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { redactor } from "../../policy/redact.js";
import { checkRange } from "../commits/check-range.js";
import { commitDifferences, describeDifferences, describeSummary } from "../commits/report.js";
import { describeSelection, redactSelection, type Selected, uncheckedIn } from "../selection/describe.js";
import { type Branch, trunkOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import { noteResult } from "./last-failure.js";
import { type LocalContext, stopIfAborted, withLogFile } from "./local-context.js";
import type { PrivatePattern } from "./rules/private-patterns.js";
import { withoutLineBreaks } from "./rules/report.js";
import { selectTests } from "./select-tests.js";
import {
  privatePatternsOf,
  runsSuite,
  type StepFailure,
  scanCommits,
  testStep,
  typecheckStep,
  warnOfMarkers,
} from "./steps.js";
import { queueSweep } from "./sweep-queue.js";

/** A branch with no uncommitted changes, and the remote's default branch to compare it with. */
export interface Pushable {
  branch: string;
  commit: string;
  trunk: Branch;
}

export interface PushChecks {
  /** Without private names. */
  selection: Selected;
  failure: StepFailure | null;
  /** The `.ok` file, written only when every step passed. It and `log` are relative to the notes folder. */
  stamp: string | null;
  log: string;
  /** The key of the hub sweep that will run the tests left out. */
  sweep: string | null;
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
  const leak = await scanStep(local, patterns, target);
  const shown = redactSelection(selection, redactor(patterns));
  for (const line of describeSelection(shown)) local.say(line);
  await warnOfMarkers(local, branch);

  const failure =
    leak ??
    (await typecheckStep(local)) ??
    (await signatureStep(local, target, outer.say)) ??
    // Timing each file can take a process for each, which is too slow for a complete selection.
    (await testStep(local, selection, local.settings.gates.selection !== "complete"));
  stopIfAborted(local.signal);
  await noteResult(local, "push-gate", failure);
  if (failure) return { selection: shown, failure, stamp: null, log, sweep: null };

  if ((await local.worktree.list(commit)).changed.length > 0) {
    local.say(`warning: files changed while the checks ran; only commit ${shortSha(commit)} is recorded as checked`);
  }
  const types = local.settings.gates.typecheck ? "typecheck" : "no-typecheck";
  const none = runsSuite(local, selection) ? "suite" : "no-test-files";
  const files = selection.selected.map(({ file }) => withoutLineBreaks(file)).join(" ") || none;
  const unchecked = uncheckedIn(selection).map(withoutLineBreaks);
  await local.notes.write(
    stamp,
    `${commit} ${branch} ${types} ${files}${unchecked.length > 0 ? ` unaccounted: ${unchecked.join(" ")}` : ""}\n`,
  );
  const deferred = local.envOptions.queuesSweeps ? [...selection.deferred, ...selection.hourly] : [];
  const sweep = deferred.length > 0 ? await queueSweep(local, target, { ...selection, deferred }) : null;
  return { selection: shown, failure, stamp, log, sweep };
}

async function scanStep(
  local: LocalContext,
  patterns: PrivatePattern[],
  { commit, trunk }: Pushable,
): Promise<StepFailure | null> {
  const hits = await scanCommits(local, patterns, { known: [trunk.commit], tip: commit });
  if (hits.length === 0) {
    local.say(`private scan: ${patterns.length > 0 ? "clean" : "no patterns are set"}`);
    return null;
  }
  const lines = hits.flatMap(({ commit: where, hit }, index) =>
    hits[index - 1]?.commit === where ? [hit] : [`private text in commit ${shortSha(where)}:`, hit],
  );
  const output = [
    ...lines,
    `repair: remove the text from those commits with git rebase -i ${trunk.ref}. Removing it in a later commit is not enough`,
  ].join("\n");
  local.say(output);
  return { step: "private-scan", files: [], output };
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
