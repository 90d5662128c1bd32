import { Failure, messageOf } from "../../base/failure.js";
import { counted, shortSha } from "../../base/strings.js";
import { branchOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import { freshWorktree } from "./fresh-worktree.js";
import { type LocalContext, stopIfAborted, withLogFile } from "./local-context.js";
import { markerIdFor, raiseMarker, readMarkers } from "./markers.js";
import { describeNotInstalled, isNotInstalled } from "./not-installed.js";
import { notify } from "./notify.js";
import { renderReport, type SuiteVerdict, timeFacts, withoutLineBreaks } from "./rules/report.js";
import { describeFlakes, failedFiles, type TestRun } from "./rules/test-run.js";
import { rerunAlone, runTests } from "./run-tests.js";
import { acquireAny, HEAVY_SLOTS, releaseAfter } from "./slots.js";
import { postStatuses, queueStatus } from "./status-queue.js";
import { QUEUE, type QueuedSweep, readQueued, sweepLock, sweptNote } from "./sweep-queue.js";

/** The result of a hub sweep or an hourly pass. Paths are relative to the notes folder. */
export interface PassResult {
  verdict: SuiteVerdict | "SKIPPED";
  /** One line for people. */
  message: string;
  commit: string | null;
  failures: string[];
  report: string | null;
  marker: string | null;
}

export function skipped(why: string, commit: string | null = null): PassResult {
  return { verdict: "SKIPPED", message: `skipped: ${why}`, commit, failures: [], report: null, marker: null };
}

/** A suffix for a pass's message that names the first flake. The report lists them all. */
export function flakeNote(run: TestRun | null): string {
  const [first, ...more] = run ? describeFlakes(run) : [];
  return first
    ? `; ${withoutLineBreaks(first)}${more.length > 0 ? `, and ${counted(more.length, "more flake")}` : ""}`
    : "";
}

/** Runs the test files queued under a key, at the queued commit. If it is interrupted, they stay queued. */
export async function hubSweep(local: LocalContext, key: string): Promise<PassResult> {
  const { notes, locks, machine, clone } = local;
  const lock = await locks.tryLock(sweepLock(key));
  if (!lock) return skipped("this sweep is already running");
  return releaseAfter(lock, async () => {
    if ((await notes.read(sweptNote(key))) !== null) {
      await notes.remove(`${QUEUE}/${key}`);
      return skipped("this sweep has already run");
    }
    const queued = await readQueued(notes, key);
    await notes.write(`${QUEUE}/${key}/pid`, `${process.pid}\n`);
    const stem = `hub-sweep/${await fileNameOf(notes, queued.branch)}-${queued.commit}`;
    const started = machine.now();
    const run = await sweep(await withLogFile(local, `${stem}.log`), key, queued).catch((error) =>
      isNotInstalled(error) ? describeNotInstalled(local, error) : messageOf(error),
    );
    const pass = await record(local, queued, { run, report: `${stem}.md`, started });
    await clone.discard(key);
    stopIfAborted(local.signal);
    const isConclusive = typeof run !== "string" && run.passedAlone.length === 0;
    if (isConclusive) await notes.write(sweptNote(key), `${pass.verdict}\n`);
    await notify(local, `${pass.message}; see ${notes.dir}/${pass.report}`);
    await postStatuses(local);
    await notes.remove(`${QUEUE}/${key}`);
    return pass;
  });
}

async function sweep(local: LocalContext, key: string, { commit, files }: QueuedSweep): Promise<TestRun> {
  const slot = await acquireAny(local, HEAVY_SLOTS, local.envOptions.slotWaitMs);
  if (!slot)
    throw new Failure(
      "no-slot",
      "other test runs kept every heavy slot busy; raise HUB_SWEEP_SLOT_TRIES to wait longer",
    );
  return releaseAfter(slot, async () => {
    const inWorktree = await freshWorktree(local, key, commit);
    const present = (await inWorktree.worktree.list(commit)).files;
    const missing = files.find((file) => !present.has(file));
    if (missing)
      throw new Failure("no-file", `${missing} is not in that commit; commit it, and run teamgate light-check again`);
    let run = await runTests(inWorktree, { files, timed: true });
    // Without a JUnit report each file has already run alone, so there is nothing to run again.
    if (run.code !== 0 && run.cases && files.length > 1 && run.passedAlone.length === 0)
      run = await rerunAlone(inWorktree, run, { files: [] });
    stopIfAborted(local.signal);
    return run;
  });
}

interface SweepRun {
  /** A string says why the tests could not run. */
  run: TestRun | string;
  report: string;
  started: Date;
}

async function record(local: LocalContext, queued: QueuedSweep, sweepRun: SweepRun): Promise<PassResult> {
  const { branch, commit, top, files, hubs } = queued;
  const [run, error] = typeof sweepRun.run === "string" ? [null, sweepRun.run] : [sweepRun.run, null];
  const verdict = run ? (run.code === 0 ? "GREEN" : "RED") : "ERROR";
  const failures = run ? failedFiles(run) : [];
  const markerId = verdict === "RED" ? await markerIdFor(local, "hub-sweep", branchOf(branch, commit)) : null;
  if (markerId) await raiseMarker(local, { ...markerId, commit, details: failures });

  const swept = `Hub sweep of ${counted(files.length, "file")}`;
  if (verdict === "RED") await queueStatus(local, commit, "failure", `${swept} failed`);
  // If the commit has a marker, do not replace its failure status with the result of a few files.
  else if (!(await readMarkers(local)).some((marker) => marker.commit === commit)) {
    await queueStatus(local, commit, run ? "success" : "error", `${swept} ${run ? "passed" : "could not run"}`);
  }

  const marker = markerId?.name ?? null;
  const span = timeFacts(sweepRun.started, local.machine.now());
  const facts = { worktree: top, branch, sha: commit, files: files.length, ...span, error, marker };
  await local.notes.write(sweepRun.report, renderReport({ title: "Hub sweep", verdict, facts, run, hubs }));
  const message = `hub sweep ${verdict} on ${branch} at ${shortSha(commit)}${error ? `: ${error}` : flakeNote(run)}`;
  return { verdict, message, commit, failures, report: sweepRun.report, marker };
}
