import { branchOf } from "./branches.js";
import type { LocalContext } from "./local-context.js";
import { clearMarker, type MarkerId, markerIdFor, raiseMarker } from "./markers.js";
import { notifyOfPass, type PassResult, reportPass } from "./pass.js";
import { readMarkers } from "./read-markers.js";
import { type LocalMarker, SHARED_MARKER } from "./rules/marker.js";
import { type Ending, lastStepOf, timeFacts } from "./rules/report.js";
import { describeFlakes, failedFiles, type TestRun } from "./rules/test-run.js";
import { queueStatus } from "./status-queue.js";

export const HOURLY = "hourly-suite";
export const LAST_COMMIT_FILE = `${HOURLY}.last-sha`;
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

/** Writes files that `recordAttempt` removes. If the process dies first, a later run finds them and raises a marker. */
export async function beginAttempt({ notes }: LocalContext, attempt: Attempt): Promise<void> {
  const { ref, commit, subject, markerId, started } = attempt;
  await notes.write(CURRENT_PASS_FILE, `${commit}\n${markerId.name}\n${started?.toISOString()}\n`);
  await notes.write(`${HOURLY}/${commit}.pending`, `${ref}\n${subject}\n`);
}

/** Records how a pass ended, and removes its worktree. An earlier report for the commit could still say green, so it is replaced. */
export async function recordAttempt(local: LocalContext, attempt: Attempt, ending: Ending): Promise<PassResult> {
  const { notes } = local;
  const { ref, commit, subject, markerId, started } = attempt;
  const { verdict, run, cause } = ending;
  const lastStep = lastStepOf(run?.tail ?? (await notes.read(`${HOURLY}/${commit}.log`).catch(() => null)) ?? "");
  if (verdict === "GREEN") await clearOnGreen(local, attempt);
  if (verdict === "RED") await markFailure(local, attempt, run);
  if (verdict === "NO REPORT") {
    const details = [`no report: ${cause}`, `stopped at: ${lastStep ?? "the start"}`];
    await raiseMarker(local, { ...markerId, commit, details });
  }
  await queueStatus(local, commit, "Hourly suite", verdict);

  const marker = verdict === "RED" || verdict === "NO REPORT" ? markerId.name : null;
  // When a killed pass ended is not known.
  const times =
    started && verdict !== "NO REPORT"
      ? timeFacts(started, new Date())
      : { started: started?.toISOString() ?? null, recorded: new Date().toISOString() };
  const facts = { ref, sha: commit, subject, ...times, "last step": lastStep };
  const pass = await reportPass(local, `${HOURLY}/${commit}.md`, {
    ...ending,
    title: "Hourly suite",
    ref,
    commit,
    marker,
    facts,
  });
  // After a flake the commit may or may not be broken, so let the next pass run it again.
  if (run?.passedAlone.length) await notes.remove(LAST_COMMIT_FILE);
  else if (run) await notes.write(LAST_COMMIT_FILE, `${commit}\n`);
  await notes.remove(`${HOURLY}/${commit}.pending`);
  await notes.remove(CURRENT_PASS_FILE);
  await local.clone.discard(HOURLY);
  return pass;
}

export function markFailure(local: LocalContext, { commit, markerId }: Attempt, run: TestRun): Promise<void> {
  const files = failedFiles(run);
  const stopped = `stopped at: ${lastStepOf(run.tail) ?? `exit code ${run.code}`}`;
  const details = files.length > 0 ? [...files, ...describeFlakes(run)] : [stopped];
  return raiseMarker(local, { ...markerId, commit, details });
}

async function clearOnGreen(local: LocalContext, { commit, markerId }: Attempt): Promise<void> {
  if (local.settings.policies["red-clears"] !== "on-green") return;
  const marker = (await readMarkers(local)).find(({ name }) => name === markerId.name);
  if (!marker || !(await local.worktree.isAncestor(marker.commit, commit))) return;
  await clearMarker(local, marker.name, { by: "the hourly suite", reason: `green at ${commit}` });
}

/** Call this only with the hourly lock. Otherwise a pending file may belong to a pass that is still running. */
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
    const pass = await recordAttempt(local, attempt, { verdict: "NO REPORT", cause: "the pass was killed" });
    local.say(pass.message);
    await notifyOfPass(local, pass);
  }
}

/** Every open marker, after raising one for any hourly pass that was killed. */
export async function openMarkers(local: LocalContext): Promise<LocalMarker[]> {
  await using lock = (await pendingCommits(local)).length > 0 ? await local.locks.tryLock(HOURLY) : null;
  if (lock) await recordKilledPasses(local);
  return await readMarkers(local);
}

async function pendingCommits({ notes }: LocalContext): Promise<string[]> {
  return (await notes.list(HOURLY)).flatMap((name) => /^([0-9a-f]{40,64})\.pending$/.exec(name)?.[1] ?? []);
}
