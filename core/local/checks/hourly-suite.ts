import { Failure, messageOf } from "../../base/failure.js";
import { type Branch, findBranch, tipOf } from "./branches.js";
import { freshWorktree, testFilesIn } from "./fresh-worktree.js";
import {
  type Attempt,
  beginAttempt,
  HOURLY,
  LAST_COMMIT_FILE,
  markFailure,
  recordAttempt,
  recordKilledPasses,
} from "./hourly-record.js";
import { commandFor, type LocalContext, withLogFile } from "./local-context.js";
import { markerIdFor } from "./markers.js";
import { isNotInstalled } from "./not-installed.js";
import { endedInError, notifyOfPass, type PassResult, skipped } from "./pass.js";
import type { Ending } from "./rules/report.js";
import { rerunAlone, runSuite } from "./run-tests.js";
import { acquireAny, HEAVY_SLOTS } from "./slots.js";
import { postStatuses } from "./status-queue.js";

/** A shell's codes for a command ended by HUP, INT, ABRT, KILL, SEGV or TERM. */
const KILLED_EXIT_CODES = [129, 130, 134, 137, 139, 143];

interface HourlyRequest {
  /** Runs a commit that the last pass already ran. */
  force?: boolean;
  /** Replaces HOURLY_INTEGRATION_REF and the integration tip. */
  ref?: string;
}

/** One pass of the whole suite, in a worktree of its own. */
export async function hourlyPass(local: LocalContext, request: HourlyRequest): Promise<PassResult> {
  const pass = await passIfDue(local, request);
  await notifyOfPass(local, pass);
  await postStatuses(local);
  return pass;
}

async function passIfDue(local: LocalContext, request: HourlyRequest): Promise<PassResult> {
  const { notes, locks, clone } = local;
  await using lock = await locks.tryLock(HOURLY);
  if (!lock) return skipped("the hourly suite is already running in another process");
  await recordKilledPasses(local);
  commandFor(local, "suite");
  const target = await targetOf(local, request.ref ?? local.envOptions.hourlyRef);
  const { ref, commit } = target;
  if (!request.force && (await notes.read(LAST_COMMIT_FILE))?.trim() === commit) {
    return skipped(`${ref} has no new commit since the last run; add --force to test it again`, commit);
  }
  const held = await Promise.all(HEAVY_SLOTS.map((name) => locks.isHeld(name)));
  await using slot = held.includes(true) ? null : await acquireAny({ locks }, HEAVY_SLOTS, 0);
  if (!slot) return skipped("a hub sweep or a round's suite is running; try again when it has finished", commit);

  const [subject, markerId] = await Promise.all([clone.subjectOf(commit), markerIdFor(local, HOURLY, target)]);
  const attempt = { ref, commit, subject, markerId, started: new Date() };
  const logged = await withLogFile(local, `${HOURLY}/${commit}.log`);
  const ending = await testCommit(logged, attempt).catch((error) => endedInError(local, error));
  return await recordAttempt(local, attempt, ending);
}

async function targetOf(local: LocalContext, ref: string | null): Promise<Branch> {
  const target = ref === null ? await tipOf(local) : await findBranch(local.worktree, ref);
  if (target) return target;
  const message = `${ref ?? local.envOptions.integration?.[0] ?? "the integration branch"} does not exist in this clone`;
  throw new Failure("no-ref", message, "run git fetch, or set HOURLY_INTEGRATION_REF to the branch to test");
}

/** Throws if the suite could not start. Once it has started, anything that cuts it short is NO REPORT. */
async function testCommit(local: LocalContext, attempt: Attempt): Promise<Ending> {
  const there = await freshWorktree(local, HOURLY, attempt.commit);
  const files = await testFilesIn(there);
  await beginAttempt(local, attempt);
  try {
    const run = await runSuite(there, files);
    if (KILLED_EXIT_CODES.includes(run.code))
      return { verdict: "NO REPORT", cause: `the suite was killed (exit code ${run.code})` };
    if (run.code === 0) return { verdict: "GREEN", run };
    // Raise the marker at once, because finding the failing files may take as long as the suite did.
    await markFailure(local, attempt, run);
    return { verdict: "RED", run: await rerunAlone(there, run, { files }) };
  } catch (error) {
    if (isNotInstalled(error)) throw error;
    return { verdict: "NO REPORT", cause: messageOf(error) };
  }
}
