import { Failure, messageOf } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { type Branch, findBranch, isAncestor, tipOf } from "./branches.js";
import { freshWorktree, testFilesIn } from "./fresh-worktree.js";
import { flakeNote, type PassResult, skipped } from "./hub-sweep.js";
import { type Attempt, beginAttempt, endAttempt, HOURLY, recordKilledPasses, recordNoReport } from "./killed-pass.js";
import { commandFor, type LocalContext, withLogFile } from "./local-context.js";
import { clearMarker, markerIdFor, raiseMarker, readMarkers } from "./markers.js";
import { describeNotInstalled, isNotInstalled } from "./not-installed.js";
import { notify } from "./notify.js";
import { lastStepOf, renderReport, timeFacts } from "./rules/report.js";
import { describeFlakes, failedFiles, type TestRun } from "./rules/test-run.js";
import { rerunAlone, runSuite } from "./run-tests.js";
import { acquireAny, HEAVY_SLOTS, releaseAfter } from "./slots.js";
import { postStatuses, queueStatus } from "./status-queue.js";

const LAST_COMMIT_FILE = `${HOURLY}.last-sha`;
/** A shell's codes for a command ended by HUP, INT, ABRT, KILL, SEGV or TERM. */
const KILLED_EXIT_CODES = [129, 130, 134, 137, 139, 143];

export interface HourlyRequest {
  /** Runs a commit that the last pass already ran. */
  force?: boolean;
  /** Replaces HOURLY_INTEGRATION_REF and the integration tip. */
  ref?: string;
}

/** One pass of the whole suite, in a worktree of its own. */
export async function hourlyPass(local: LocalContext, request: HourlyRequest = {}): Promise<PassResult> {
  const lock = await local.locks.tryLock(HOURLY);
  if (!lock) return skipped("the hourly suite is already running in another process");
  const pass = await releaseAfter(lock, async () => {
    await recordKilledPasses(local);
    commandFor(local, "suite");
    return passIfDue(local, await targetOf(local, request.ref ?? local.envOptions.hourlyRef), request.force === true);
  });
  if (pass.report) await notify(local, `${pass.message}; see ${local.notes.dir}/${pass.report}`);
  await postStatuses(local);
  return pass;
}

async function targetOf(local: LocalContext, ref: string | null): Promise<Branch> {
  const target = ref === null ? await tipOf(local) : await findBranch(local.worktree, ref);
  if (target) return target;
  const message = `${ref ?? local.envOptions.integration?.[0] ?? "the integration branch"} does not exist in this clone`;
  throw new Failure("no-ref", message, "run git fetch, or set HOURLY_INTEGRATION_REF to the branch to test");
}

async function passIfDue(local: LocalContext, target: Branch, force: boolean): Promise<PassResult> {
  const { notes, locks, clone, machine } = local;
  const { ref, commit } = target;
  if (!force && (await notes.read(LAST_COMMIT_FILE))?.trim() === commit) {
    return skipped(`${ref} has no new commit since the last run; add --force to test it again`, commit);
  }
  const held = await Promise.all(HEAVY_SLOTS.map((name) => locks.isHeld(name)));
  const slot = held.includes(true) ? null : await acquireAny({ locks, machine }, HEAVY_SLOTS, 0);
  if (!slot) return skipped("a hub sweep or a round's suite is running; try again when it has finished", commit);

  return releaseAfter(slot, async () => {
    const [subject, markerId] = await Promise.all([clone.subjectOf(commit), markerIdFor(local, HOURLY, target)]);
    const attempt = { ref, commit, subject, markerId, started: machine.now() };
    try {
      const inWorktree = await freshWorktree(await withLogFile(local, `${HOURLY}/${commit}.log`), HOURLY, commit).catch(
        messageOf,
      );
      return await (typeof inWorktree === "string"
        ? recordError(local, attempt, inWorktree)
        : runPass(inWorktree, attempt));
    } finally {
      await clone.discard(HOURLY);
    }
  });
}

type StartedAttempt = Attempt & { started: Date };

async function runPass(inWorktree: LocalContext, attempt: StartedAttempt): Promise<PassResult> {
  const { commit, markerId } = attempt;
  const files = await testFilesIn(inWorktree);
  await beginAttempt(inWorktree, attempt);
  let run = await runSuite(inWorktree, files).catch((error) => (isNotInstalled(error) ? error : messageOf(error)));
  if (run instanceof Failure) {
    await endAttempt(inWorktree, commit);
    return recordError(inWorktree, attempt, describeNotInstalled(inWorktree, run));
  }
  if (typeof run === "string") return recordNoReport(inWorktree, attempt, run);
  if (inWorktree.signal.aborted) return recordNoReport(inWorktree, attempt, `stopped by ${inWorktree.signal.reason}`);
  if (KILLED_EXIT_CODES.includes(run.code))
    return recordNoReport(inWorktree, attempt, `the suite was killed (exit code ${run.code})`);

  if (run.code !== 0) {
    // Raise the marker at once, because finding the failing files may take as long as the suite did.
    await raiseMarker(inWorktree, { ...markerId, commit, details: detailsOf(run) });
    run = await rerunAlone(inWorktree, run, { files });
    await raiseMarker(inWorktree, { ...markerId, commit, details: detailsOf(run) });
  } else await clearOnGreen(inWorktree, attempt);
  return recordResult(inWorktree, attempt, run);
}

function detailsOf(run: TestRun): string[] {
  const files = failedFiles(run);
  return files.length > 0
    ? [...files, ...describeFlakes(run)]
    : [`stopped at: ${lastStepOf(run.tail) ?? `exit code ${run.code}`}`];
}

async function clearOnGreen(local: LocalContext, { commit, markerId }: Attempt): Promise<void> {
  if (local.settings.policies["red-clears"] !== "on-green") return;
  const marker = (await readMarkers(local)).find(({ name }) => name === markerId.name);
  if (!marker || !(await isAncestor(local.worktree, marker.commit, commit))) return;
  await clearMarker(local, marker.name, { by: "the hourly suite", reason: `green at ${commit}` });
}

async function recordResult(local: LocalContext, attempt: StartedAttempt, run: TestRun): Promise<PassResult> {
  const { commit, markerId } = attempt;
  const green = run.code === 0;
  const marker = green ? null : markerId.name;
  await queueStatus(local, commit, green ? "success" : "failure", `Hourly suite ${green ? "passed" : "failed"}`);
  const pass = await report(local, attempt, green ? "GREEN" : "RED", run, {
    marker,
    "last step": lastStepOf(run.tail),
  });
  // After a flake the commit may or may not be broken, so let the next pass run it again.
  await (run.passedAlone.length > 0
    ? local.notes.remove(LAST_COMMIT_FILE)
    : local.notes.write(LAST_COMMIT_FILE, `${commit}\n`));
  await endAttempt(local, commit);
  return { ...pass, marker };
}

/** A failed checkout or install, or a missing runner, is not the commit's fault, so no marker is raised and the next pass tries again. */
async function recordError(local: LocalContext, attempt: StartedAttempt, error: string): Promise<PassResult> {
  await queueStatus(local, attempt.commit, "error", "Hourly suite could not run");
  const pass = await report(local, attempt, "ERROR", null, { error });
  return { ...pass, message: `${pass.message}: ${error}` };
}

async function report(
  { notes, machine }: LocalContext,
  { ref, commit, subject, started }: StartedAttempt,
  verdict: "GREEN" | "RED" | "ERROR",
  run: TestRun | null,
  more: Record<string, string | null>,
): Promise<PassResult> {
  const path = `${HOURLY}/${commit}.md`;
  const facts = { ref, sha: commit, subject, ...timeFacts(started, machine.now()), ...more };
  await notes.write(path, renderReport({ title: "Hourly suite", verdict, facts, run }));
  const message = `hourly suite ${verdict} on ${ref} at ${shortSha(commit)}${flakeNote(run)}`;
  return { verdict, message, commit, failures: run ? failedFiles(run) : [], report: path, marker: null };
}
