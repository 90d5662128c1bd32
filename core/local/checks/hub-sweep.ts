import { Failure, messageOf } from "../../base/failure.js";
import { counted, shortSha } from "../../base/strings.js";
import { branchOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import { freshWorktree } from "./fresh-worktree.js";
import { type LocalContext, logging, stopIfAborted } from "./local-context.js";
import { markerPlace, raiseMarker, readMarkers } from "./markers.js";
import { notify } from "./notify.js";
import { postStatuses, queueStatus } from "./outbox.js";
import { oneLine, renderReport, type SuiteVerdict, spanOf } from "./rules/report.js";
import { describeFlakes, failedFiles, type TestRun } from "./rules/test-run.js";
import { rerunAlone, runTests } from "./run-tests.js";
import { HEAVY_SLOTS, holding, takeOne } from "./slots.js";
import { QUEUE, type QueuedSweep, readQueued, sweepLock, sweptNote } from "./sweep-queue.js";

/** How a hub sweep or an hourly pass ended. Paths are in the notes. */
export interface Pass {
  verdict: SuiteVerdict | "SKIPPED";
  /** One line for people. */
  message: string;
  commit: string | null;
  failures: string[];
  report: string | null;
  marker: string | null;
}

export function skipped(why: string, commit: string | null = null): Pass {
  return { verdict: "SKIPPED", message: `skipped: ${why}`, commit, failures: [], report: null, marker: null };
}

/** The end of a pass's message. The report lists every flake. */
export function flakeNote(run: TestRun | null): string {
  const [first, ...more] = run ? describeFlakes(run) : [];
  return first ? `; ${oneLine(first)}${more.length > 0 ? `, and ${counted(more.length, "more flake")}` : ""}` : "";
}

/** Runs the files queued under a key, at the commit that was queued. A signal leaves them queued. */
export async function hubSweep(local: LocalContext, key: string): Promise<Pass> {
  const { notes, locks, machine, clone } = local;
  const lock = await locks.tryLock(sweepLock(key));
  if (!lock) return skipped("this sweep is already running");
  return holding(lock, async () => {
    if ((await notes.read(sweptNote(key))) !== null) {
      await notes.remove(`${QUEUE}/${key}`);
      return skipped("this sweep has already run");
    }
    const queued = await readQueued(notes, key);
    await notes.write(`${QUEUE}/${key}/pid`, `${machine.pid}\n`);
    const stem = `hub-sweep/${await fileNameOf(notes, queued.branch)}-${queued.commit}`;
    const started = machine.now();
    const run = await sweep(await logging(local, `${stem}.log`), key, queued).catch(messageOf);
    const pass = await record(local, queued, { run, report: `${stem}.md`, started });
    await clone.discard(key);
    stopIfAborted(local.signal);
    const isSettled = typeof run !== "string" && run.passedAlone.length === 0;
    if (isSettled) await notes.write(sweptNote(key), `${pass.verdict}\n`);
    await notify(local, `${pass.message}; see ${notes.dir}/${pass.report}`);
    await postStatuses(local);
    await notes.remove(`${QUEUE}/${key}`);
    return pass;
  });
}

async function sweep(local: LocalContext, key: string, { commit, files }: QueuedSweep): Promise<TestRun> {
  const slot = await takeOne(local, HEAVY_SLOTS, local.envOptions.slotWaitMs);
  if (!slot) throw new Failure("no-slot", "no heavy slot came free in time");
  return holding(slot, async () => {
    const there = await freshWorktree(local, key, commit);
    const present = (await there.worktree.list(commit)).files;
    const missing = files.find((file) => !present.has(file));
    if (missing) throw new Failure("no-file", `${missing} is not in that commit`);
    let run = await runTests(there, { files, timed: true });
    // Only with a JUnit report have the files run together.
    if (run.code !== 0 && run.cases && files.length > 1 && run.passedAlone.length === 0)
      run = await rerunAlone(there, run, { files: [] });
    stopIfAborted(local.signal);
    return run;
  });
}

interface Ending {
  /** A string says why the tests could not run. */
  run: TestRun | string;
  report: string;
  started: Date;
}

async function record(local: LocalContext, queued: QueuedSweep, ending: Ending): Promise<Pass> {
  const { branch, commit, top, files, hubs } = queued;
  const [run, error] = typeof ending.run === "string" ? [null, ending.run] : [ending.run, null];
  const verdict = run ? (run.code === 0 ? "GREEN" : "RED") : "ERROR";
  const failures = run ? failedFiles(run) : [];
  const place = verdict === "RED" ? await markerPlace(local, "hub-sweep", branchOf(branch, commit)) : null;
  if (place) await raiseMarker(local, { ...place, commit, details: failures });

  const swept = `Hub sweep of ${counted(files.length, "file")}`;
  if (verdict === "RED") await queueStatus(local, commit, "failure", `${swept} failed`);
  // Some files passing, or not running, must not cover a red that this commit already has.
  else if (!(await readMarkers(local)).some((marker) => marker.commit === commit)) {
    await queueStatus(local, commit, run ? "success" : "error", `${swept} ${run ? "passed" : "could not run"}`);
  }

  const marker = place?.name ?? null;
  const span = spanOf(ending.started, local.machine.now());
  const facts = { worktree: top, branch, sha: commit, files: files.length, ...span, error, marker };
  await local.notes.write(ending.report, renderReport({ title: "Hub sweep", verdict, facts, run, hubs }));
  const message = `hub sweep ${verdict} on ${branch} at ${shortSha(commit)}${error ? `: ${error}` : flakeNote(run)}`;
  return { verdict, message, commit, failures, report: ending.report, marker };
}
