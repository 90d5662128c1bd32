import { shortSha } from "../../base/strings.js";
import { branchOf } from "./branches.js";
import type { PassResult } from "./hub-sweep.js";
import type { LocalContext } from "./local-context.js";
import { type MarkerId, markerIdFor, raiseMarker, readMarkers } from "./markers.js";
import { notify } from "./notify.js";
import { type LocalMarker, SHARED_MARKER } from "./rules/marker.js";
import { lastStepOf, renderReport } from "./rules/report.js";
import { releaseAfter } from "./slots.js";
import { queueStatus } from "./status-queue.js";

export const HOURLY = "hourly-suite";
/**
 * Holds the running pass's commit, marker name and start time. The name is stored because the process that finds a
 * killed pass may have different settings, and would work out a different one.
 */
const CURRENT_PASS_FILE = `${HOURLY}.current`;

export interface Attempt {
  ref: string;
  commit: string;
  subject: string;
  markerId: MarkerId;
  started: Date | null;
}

/** Writes files that `endAttempt` removes. If the process dies first, a later run finds them and raises a marker. */
export async function beginAttempt(
  { notes }: LocalContext,
  { ref, commit, subject, markerId, started }: Attempt,
): Promise<void> {
  await notes.write(CURRENT_PASS_FILE, `${commit}\n${markerId.name}\n${started?.toISOString()}\n`);
  await notes.write(`${HOURLY}/${commit}.pending`, `${ref}\n${subject}\n`);
}

export async function endAttempt({ notes }: LocalContext, commit: string): Promise<void> {
  await notes.remove(`${HOURLY}/${commit}.pending`);
  await notes.remove(CURRENT_PASS_FILE);
}

/** Records a pass that never finished. It overwrites an earlier report for the commit, which could still say green. */
export async function recordNoReport(local: LocalContext, attempt: Attempt, why: string): Promise<PassResult> {
  const { notes, machine } = local;
  const { ref, commit, subject, markerId, started } = attempt;
  const step = lastStepOf((await notes.read(`${HOURLY}/${commit}.log`).catch(() => null)) ?? "") ?? "the start";
  await raiseMarker(local, { ...markerId, commit, details: [`no report: ${why}`, `stopped at: ${step}`] });
  await queueStatus(local, commit, "failure", "Hourly suite ended without a report");
  const report = `${HOURLY}/${commit}.md`;
  const times = { started: started?.toISOString() ?? null, recorded: machine.now().toISOString() };
  const facts = { ref, sha: commit, subject, ...times, cause: why, "last step": step, marker: markerId.name };
  await notes.write(report, renderReport({ title: "Hourly suite", verdict: "NO REPORT", facts, run: null }));
  await endAttempt(local, commit);
  const message = `hourly suite NO REPORT on ${ref} at ${shortSha(commit)}: ${why}`;
  return { verdict: "NO REPORT", message, commit, failures: [], report, marker: markerId.name };
}

/**
 * Call this only while holding the hourly lock. Otherwise a pending file may belong to a pass that is still running.
 */
export async function recordKilledPasses(local: LocalContext): Promise<void> {
  const { notes } = local;
  for (const commit of await pendingCommits(local)) {
    const [ref = "", subject = ""] = ((await notes.read(`${HOURLY}/${commit}.pending`)) ?? "").split(/\r?\n/);
    const [current, name, began] = ((await notes.read(CURRENT_PASS_FILE)) ?? "").split("\n");
    const known = current === commit && name && began;
    const markerId = known
      ? { name, branch: name === SHARED_MARKER ? null : ref }
      : await markerIdFor(local, HOURLY, branchOf(ref, commit));
    const attempt = { ref, commit, subject, markerId, started: known ? new Date(began) : null };
    const pass = await recordNoReport(local, attempt, "the pass was killed");
    local.say(pass.message);
    await notify(local, `${pass.message}; see ${notes.dir}/${pass.report}`);
    await local.clone.discard(HOURLY);
  }
}

/** Every open marker, after raising one for any hourly pass that was killed. */
export async function openMarkers(local: LocalContext): Promise<LocalMarker[]> {
  const lock = (await pendingCommits(local)).length > 0 && (await local.locks.tryLock(HOURLY));
  if (lock) await releaseAfter(lock, () => recordKilledPasses(local));
  return readMarkers(local);
}

async function pendingCommits({ notes }: LocalContext): Promise<string[]> {
  return (await notes.list(HOURLY)).flatMap((name) => /^([0-9a-f]{40,64})\.pending$/.exec(name)?.[1] ?? []);
}
