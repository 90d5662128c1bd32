import { Failure, messageOf } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { type Branch, findBranch, isAncestor, tipOf } from "./branches.js";
import { freshWorktree, testFilesIn } from "./fresh-worktree.js";
import { flakeNote, type Pass, skipped } from "./hub-sweep.js";
import { type Attempt, beginAttempt, endAttempt, HOURLY, recordKilledPasses, recordNoReport } from "./killed-pass.js";
import { commandFor, type LocalContext, logging } from "./local-context.js";
import { clearMarker, markerPlace, raiseMarker, readMarkers } from "./markers.js";
import { notify } from "./notify.js";
import { postStatuses, queueStatus } from "./outbox.js";
import { lastStepOf, renderReport, spanOf } from "./rules/report.js";
import { describeFlakes, failedFiles, type TestRun } from "./rules/test-run.js";
import { rerunAlone, runSuite } from "./run-tests.js";
import { HEAVY_SLOTS, holding, takeOne } from "./slots.js";

const LAST = `${HOURLY}.last-sha`;
/** A shell's codes for a command ended by HUP, INT, ABRT, KILL, SEGV or TERM. */
const KILLED = [129, 130, 134, 137, 139, 143];

export interface HourlyRequest {
  /** Runs a commit that the last pass already ran. */
  force?: boolean;
  /** Replaces HOURLY_INTEGRATION_REF and the integration tip. */
  ref?: string;
}

/** One pass of the whole suite, in a worktree of its own. */
export async function hourlyPass(local: LocalContext, request: HourlyRequest = {}): Promise<Pass> {
  const lock = await local.locks.tryLock(HOURLY);
  if (!lock) return skipped("another pass holds the lock");
  const pass = await holding(lock, async () => {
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
  const message = `${ref ?? local.envOptions.integration?.[0] ?? "the integration branch"} does not exist here`;
  throw new Failure("no-ref", message, "fetch it, or name another in HOURLY_INTEGRATION_REF");
}

async function passIfDue(local: LocalContext, target: Branch, force: boolean): Promise<Pass> {
  const { notes, locks, clone, machine } = local;
  const { ref, commit } = target;
  if (!force && (await notes.read(LAST))?.trim() === commit) {
    return skipped(`${ref} has not moved since the last pass; --force runs it again`, commit);
  }
  const held = await Promise.all(HEAVY_SLOTS.map((name) => locks.isHeld(name)));
  const slot = held.includes(true) ? null : await takeOne({ locks, machine }, HEAVY_SLOTS, 0);
  if (!slot) return skipped("a heavy slot is held", commit);

  return holding(slot, async () => {
    const [subject, place] = await Promise.all([clone.subjectOf(commit), markerPlace(local, HOURLY, target)]);
    const attempt = { ref, commit, subject, place, started: machine.now() };
    try {
      const there = await freshWorktree(await logging(local, `${HOURLY}/${commit}.log`), HOURLY, commit).catch(
        messageOf,
      );
      return await (typeof there === "string" ? recordError(local, attempt, there) : runPass(there, attempt));
    } finally {
      await clone.discard(HOURLY);
    }
  });
}

type Begun = Attempt & { started: Date };

async function runPass(there: LocalContext, attempt: Begun): Promise<Pass> {
  const { commit, place } = attempt;
  const files = await testFilesIn(there);
  await beginAttempt(there, attempt);
  let run = await runSuite(there, files).catch(messageOf);
  if (typeof run === "string") return recordNoReport(there, attempt, run);
  if (there.signal.aborted) return recordNoReport(there, attempt, `stopped by ${there.signal.reason}`);
  if (KILLED.includes(run.code)) return recordNoReport(there, attempt, `the suite was killed (exit code ${run.code})`);

  if (run.code !== 0) {
    // Merges stop now; finding the files may take as long as the suite did.
    await raiseMarker(there, { ...place, commit, details: detailsOf(run) });
    run = await rerunAlone(there, run, { files });
    await raiseMarker(there, { ...place, commit, details: detailsOf(run) });
  } else await clearOnGreen(there, attempt);
  return recordResult(there, attempt, run);
}

function detailsOf(run: TestRun): string[] {
  const files = failedFiles(run);
  return files.length > 0
    ? [...files, ...describeFlakes(run)]
    : [`stopped at: ${lastStepOf(run.tail) ?? `exit code ${run.code}`}`];
}

async function clearOnGreen(local: LocalContext, { commit, place }: Attempt): Promise<void> {
  if (local.settings.policies["red-clears"] !== "on-green") return;
  const marker = (await readMarkers(local)).find(({ name }) => name === place.name);
  if (!marker || !(await isAncestor(local.worktree, marker.commit, commit))) return;
  await clearMarker(local, marker.name, { by: "the hourly suite", reason: `green at ${commit}` });
}

async function recordResult(local: LocalContext, attempt: Begun, run: TestRun): Promise<Pass> {
  const { commit, place } = attempt;
  const green = run.code === 0;
  const marker = green ? null : place.name;
  await queueStatus(local, commit, green ? "success" : "failure", `Hourly suite ${green ? "passed" : "failed"}`);
  const pass = await report(local, attempt, green ? "GREEN" : "RED", run, {
    marker,
    "last step": lastStepOf(run.tail),
  });
  // A flake leaves it open whether the commit is broken, so the next pass runs it again.
  await (run.passedAlone.length > 0 ? local.notes.remove(LAST) : local.notes.write(LAST, `${commit}\n`));
  await endAttempt(local, commit);
  return { ...pass, marker };
}

/** A worktree or an install that fails says nothing about the commit: no marker, and the next pass tries again. */
async function recordError(local: LocalContext, attempt: Begun, error: string): Promise<Pass> {
  await queueStatus(local, attempt.commit, "error", "Hourly suite could not run");
  const pass = await report(local, attempt, "ERROR", null, { error });
  return { ...pass, message: `${pass.message}: ${error}` };
}

async function report(
  { notes, machine }: LocalContext,
  { ref, commit, subject, started }: Begun,
  verdict: "GREEN" | "RED" | "ERROR",
  run: TestRun | null,
  more: Record<string, string | null>,
): Promise<Pass> {
  const path = `${HOURLY}/${commit}.md`;
  const facts = { ref, sha: commit, subject, ...spanOf(started, machine.now()), ...more };
  await notes.write(path, renderReport({ title: "Hourly suite", verdict, facts, run }));
  const message = `hourly suite ${verdict} on ${ref} at ${shortSha(commit)}${flakeNote(run)}`;
  return { verdict, message, commit, failures: run ? failedFiles(run) : [], report: path, marker: null };
}
