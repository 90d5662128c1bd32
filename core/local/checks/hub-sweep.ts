import { Failure } from "../../base/failure.js";
import { counted } from "../../base/strings.js";
import { branchOf } from "./branches.js";
import { fileNameOf } from "./file-names.js";
import { freshWorktree } from "./fresh-worktree.js";
import { type LocalContext, stopIfAborted, withLogFile } from "./local-context.js";
import { markerIdFor, raiseMarker } from "./markers.js";
import { endedInError, notifyOfPass, type PassResult, reportPass, skipped } from "./pass.js";
import { readMarkers } from "./read-markers.js";
import { type Ending, timeFacts } from "./rules/report.js";
import { failedFiles } from "./rules/test-run.js";
import { rerunAlone, runTests } from "./run-tests.js";
import { acquireAny, HEAVY_SLOTS } from "./slots.js";
import { postStatuses, queueStatus } from "./status-queue.js";
import { QUEUE, type QueuedSweep, readQueued, sweepLock, sweptNote } from "./sweep-queue.js";

/** Runs the test files queued under a key, at the queued commit. If it is interrupted, they stay queued. */
export async function hubSweep(local: LocalContext, key: string): Promise<PassResult> {
  const { notes, locks, clone } = local;
  await using lock = await locks.tryLock(sweepLock(key));
  if (!lock) return skipped("this sweep is already running");
  if ((await notes.read(sweptNote(key))) !== null) {
    await notes.remove(`${QUEUE}/${key}`);
    return skipped("this sweep has already run");
  }
  const queued = await readQueued(notes, key);
  await notes.write(`${QUEUE}/${key}/pid`, `${process.pid}\n`);
  const { branch, commit, top, files, hubs } = queued;
  const stem = `hub-sweep/${await fileNameOf(notes, branch)}-${commit}`;
  const started = new Date();
  const logged = await withLogFile(local, `${stem}.log`);
  const ending = await sweep(logged, key, queued).catch((error) => endedInError(local, error));

  const marker = await publish(local, queued, ending);
  const facts = { worktree: top, branch, sha: commit, files: files.length, ...timeFacts(started, new Date()) };
  const pass = await reportPass(local, `${stem}.md`, {
    ...ending,
    title: "Hub sweep",
    ref: branch,
    commit,
    marker,
    facts,
    hubs,
  });
  await clone.discard(key);
  stopIfAborted(local.signal);
  // After an error or a flake, the same sweep may be queued again.
  if (ending.run?.passedAlone.length === 0) await notes.write(sweptNote(key), `${pass.verdict}\n`);
  await notifyOfPass(local, pass);
  await postStatuses(local);
  await notes.remove(`${QUEUE}/${key}`);
  return pass;
}

async function sweep(local: LocalContext, key: string, { commit, files }: QueuedSweep): Promise<Ending> {
  await using slot = await acquireAny(local, HEAVY_SLOTS, local.envOptions.slotWaitMs);
  if (!slot)
    throw new Failure(
      "no-slot",
      "other test runs kept every heavy slot busy; raise HUB_SWEEP_SLOT_TRIES to wait longer",
    );
  const there = await freshWorktree(local, key, commit);
  const present = (await there.worktree.list(commit)).files;
  const missing = files.find((file) => !present.has(file));
  if (missing)
    throw new Failure("no-file", `${missing} is not in that commit; commit it, and run teamgate light-check again`);
  let run = await runTests(there, { files, timed: true });
  // Without a JUnit report each file has already run alone, so there is nothing to run again.
  if (run.code !== 0 && run.cases && files.length > 1 && run.passedAlone.length === 0)
    run = await rerunAlone(there, run, { files: [] });
  stopIfAborted(local.signal);
  return { verdict: run.code === 0 ? "GREEN" : "RED", run };
}

/** Queues the status for GitHub. After a failure it first raises a marker, and returns its name. */
async function publish(
  local: LocalContext,
  { branch, commit, files }: QueuedSweep,
  { verdict, run }: Ending,
): Promise<string | null> {
  const markerId = verdict === "RED" ? await markerIdFor(local, "hub-sweep", branchOf(branch, commit)) : null;
  if (markerId && run) await raiseMarker(local, { ...markerId, commit, details: failedFiles(run) });
  // If the commit has an earlier marker, do not replace its failure status with the result of a few files.
  else if ((await readMarkers(local)).some((marker) => marker.commit === commit)) return null;
  await queueStatus(local, commit, `Hub sweep of ${counted(files.length, "file")}`, verdict);
  return markerId?.name ?? null;
}
