import { dig, parsedJson } from "../../base/documents/conform.js";
import { Failure } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { splitAtLine } from "../../context/rules/review-line.js";
import { nameOf } from "../../policy/actor.js";
import { testFilesIn } from "../checks/fresh-worktree.js";
import { commandFor, runShown } from "../checks/local-context.js";
import { lastStepOf } from "../checks/rules/report.js";
import { failedFiles } from "../checks/rules/test-run.js";
import { runSuite } from "../checks/run-tests.js";
import { acquireAny, HEAVY_SLOTS } from "../checks/slots.js";
import { inScratch } from "./batch-check.js";
import { CLOSE_AGAIN, type CloseRun, HOW_TO_ABANDON, HOW_TO_REVISE } from "./close-run.js";
import { install } from "./install.js";
import { signedMessage } from "./integrate.js";
import { lastRound, latestJournal } from "./record.js";
import { howToClear, markersOn } from "./red.js";
import { authorsIn, baseOf, reviewContextOf } from "./review.js";
import { closePolicies } from "./rules/review-rules.js";
import { reviewersIn, reviewStop } from "./rules/review-stop.js";

// The steps of the close that need no GitHub. Each returns a summary, or throws a `Failure` with a repair.

export async function freeze(close: CloseRun, tip: string): Promise<string> {
  const { host, round } = close;
  const { frozen, docs, start } = round;
  if (frozen && tip !== frozen.commit && !(docs?.from === frozen.commit && docs.to === tip)) {
    throw new Failure(
      "frozen",
      `${start.branch} has changed since the close began`,
      `run teamgate round reopen, then ${CLOSE_AGAIN}`,
    );
  }
  if (!frozen) {
    const base = await baseOf(host, round, tip);
    if (base === tip) {
      const repair = `run teamgate round integrate to merge the builders' work, then ${CLOSE_AGAIN}\n${HOW_TO_ABANDON}`;
      throw new Failure(
        "empty",
        `there is nothing to ship: ${start.branch} has no commits beyond the default branch`,
        repair,
      );
    }
    await close.record({ type: "round.frozen", commit: tip, base });
  }
  return `${start.branch} is frozen at ${shortSha(tip)}`;
}

/** Reads the record again, because a review can arrive while the close is running. */
export async function review({ host }: CloseRun, tip: string): Promise<string> {
  const reviewContext = await reviewContextOf(host, lastRound(await latestJournal(host)), tip);
  const stop = reviewStop(reviewContext, host.rules);
  if (stop) throw stop;
  return `reviewed by ${reviewersIn(reviewContext).map(nameOf).join(", ")}`;
}

export async function requireNoRed({ host, round }: CloseRun): Promise<void> {
  const [marker] = await markersOn(host, round);
  if (marker)
    throw new Failure(
      "red",
      `tests failed on ${shortSha(marker.commit)}, and the red marker ${marker.name} is still open`,
      howToClear(marker),
    );
}

export async function suite(close: CloseRun, commit: string): Promise<string> {
  const { host } = close;
  commandFor(host, "suite");
  await requireNoRed(close);
  await using slot = await acquireAny(host, HEAVY_SLOTS, host.envOptions.slotWaitMs);
  if (!slot)
    throw new Failure(
      "slot",
      "the suite could not start, because other long test runs are using this machine",
      `when one has finished, ${CLOSE_AGAIN}`,
    );
  const run = await inScratch(host, commit, async (there) => runSuite(there, await testFilesIn(there)));
  if (run.code === 0) return `passed on ${shortSha(commit)}`;
  const where = failedFiles(run).join(", ") || (lastStepOf(run.tail) ?? "");
  throw new Failure(
    "suite",
    `the suite exited with ${run.code}${where && `: ${where}`}`,
    `${HOW_TO_REVISE}\nif the code is not at fault, just ${CLOSE_AGAIN}`,
  );
}

export async function docs(close: CloseRun, tip: string): Promise<string> {
  const { host } = close;
  const command = host.settings.round.docs;
  const isWritten = (): boolean => [close.round.docs?.from, close.round.docs?.to].includes(tip);
  if (command && !isWritten()) await writeDocs(close, command, tip);
  const written = close.round.docs;
  if (!written || !isWritten())
    return command ? "round.docs changed nothing" : "nothing to run, as round.docs is not set";
  if (written.to === tip) return `committed as ${shortSha(tip)}`;

  await host.git.advance(close.round.start.branch, tip, written.to);
  if (written.outside.length === 0) return `committed as ${shortSha(written.to)}`;
  const message = `the round.docs command changed ${written.outside.join(", ")}, so the round needs a new review; only paths under policies.review-line.after may change without one`;
  throw new Failure(
    "docs",
    message,
    `have a reviewer run teamgate review --as <seat> --commit ${written.to}, then ${CLOSE_AGAIN}`,
  );
}

async function writeDocs(close: CloseRun, command: string, from: string): Promise<void> {
  const { host, round } = close;
  const { signer } = await authorsIn(host, round, await baseOf(host, round, from), from);
  const to = await inScratch(host, from, async ({ worktree }) => {
    const { code, tail } = await runShown(host, command, worktree.root);
    if (code !== 0)
      throw new Failure(
        "docs",
        `the round.docs command exited with ${code}: ${lastStepOf(tail) ?? command}`,
        `fix that command, then ${CLOSE_AGAIN}`,
      );
    const made = await host.git.commitAll(
      worktree.root,
      signedMessage(`Update the docs for round ${round.start.round}`, signer, host.rules),
    );
    // The command may have committed by itself.
    return made ?? worktree.resolve("HEAD");
  });
  if (to === null || to === from) return;
  const { before } = splitAtLine(await host.git.files(from, to), closePolicies(host.settings.policies));
  await close.record({ type: "docs.written", from, to, outside: before.map(({ path }) => path) });
}

export async function installStep({ host }: CloseRun, head: string, named: string | undefined): Promise<string> {
  const { round, policies } = host.settings;
  if (!round.install) return "nothing to run, as round.install is not set";
  const version = named ?? dig(parsedJson((await host.worktree.readAt(head, "package.json")) ?? ""), "version");

  if (typeof version !== "string") return "nothing installed, as neither --install nor package.json names a version";
  const { outcome, message } = await (policies.done.release?.length
    ? inScratch(host, head, (checkedIn) => install(host, { version, checkedIn }))
    : install(host, { version }));
  if (outcome === "refused" || outcome === "failed")
    throw new Failure(
      "install",
      message,
      `fix that, then ${CLOSE_AGAIN}\nto install another version, run teamgate round close --install <version>`,
    );
  return message;
}
