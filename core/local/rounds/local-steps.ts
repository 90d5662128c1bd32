import { dig, parsedJson } from "../../base/documents/conform.js";
import { shortSha } from "../../base/strings.js";
import { splitAtLine } from "../../context/rules/review-line.js";
import { nameOf } from "../../policy/actor.js";
import { testFilesIn } from "../checks/fresh-worktree.js";
import { commandFor, runShown } from "../checks/local-context.js";
import { privatePatternsOf, scanWork } from "../checks/private-scan.js";
import { lastStepOf } from "../checks/rules/report.js";
import { failedFiles } from "../checks/rules/test-run.js";
import { runSuite } from "../checks/run-tests.js";
import { acquireAny, HEAVY_SLOTS } from "../checks/slots.js";
import { install } from "./install.js";
import { record } from "./record.js";
import { requireNoRed } from "./red.js";
import { authorsIn, baseOf, readReview } from "./review.js";
import { inScratch, type RoundHost } from "./round-host.js";
import { signedMessage } from "./rules/choose-seats.js";
import { CLOSE_AGAIN, cannotClose, HOW_TO_ABANDON, HOW_TO_REVISE } from "./rules/close-advice.js";
import { closePolicies } from "./rules/review-rules.js";
import { reviewersIn, reviewStop } from "./rules/review-stop.js";
import { frozenHead, type Round } from "./rules/round.js";

// The steps of the close that need no GitHub. Each returns a summary, or throws a `Failure` with a repair.

export async function freeze(host: RoundHost, round: Round, tip: string): Promise<string> {
  const { branch } = round.start;
  if (!round.frozen) {
    const base = await baseOf(host, round, tip);
    if (base === tip) {
      const why = `there is nothing to ship: ${branch} has no commits beyond the default branch`;
      throw cannotClose(
        why,
        `run teamgate round integrate to merge the builders' work, then ${CLOSE_AGAIN}`,
        HOW_TO_ABANDON,
      );
    }
    await record(host, { type: "round.frozen", commit: tip, base });
  } else if (tip !== round.frozen.commit && tip !== frozenHead(round)) {
    throw cannotClose(`${branch} has changed since the close began`, `run teamgate round reopen, then ${CLOSE_AGAIN}`);
  }
  return `${branch} is frozen at ${shortSha(tip)}`;
}

export async function review(host: RoundHost, round: Round, tip: string): Promise<string> {
  const state = await readReview(host, round, tip);
  const stop = reviewStop(state, host.rules);
  if (stop) throw stop;
  return `reviewed by ${reviewersIn(state).map(nameOf).join(", ")}`;
}

export async function suite(host: RoundHost, round: Round, commit: string): Promise<string> {
  commandFor(host, "suite");
  await requireNoRed(host, round);
  await using slot = await acquireAny(host, HEAVY_SLOTS, host.envOptions.slotWaitMs);
  if (!slot) {
    const why = "the suite could not start, because other long test runs are using this machine";
    throw cannotClose(why, `when one has finished, ${CLOSE_AGAIN}`);
  }
  const run = await inScratch(host, commit, async (there) => runSuite(there, await testFilesIn(there)));
  if (run.code === 0) return `passed on ${shortSha(commit)}`;
  const where = failedFiles(run).join(", ") || lastStepOf(run.tail);
  const why = `the suite exited with ${run.code}${where ? `: ${where}` : ""}`;
  throw cannotClose(why, HOW_TO_REVISE, `if the code is not at fault, just ${CLOSE_AGAIN}`);
}

/** The commit is recorded before the branch moves, so a close that was killed in between does not write it twice. */
export async function docs(host: RoundHost, round: Round, tip: string): Promise<string> {
  if (round.docs?.to === tip) return `committed as ${shortSha(tip)}`;
  const command = host.settings.round.docs;
  let written = round.docs?.from === tip ? round.docs : null;
  if (!written) {
    if (!command) return "nothing to run, as round.docs is not set";
    const to = await commitDocs(host, round, command, tip);
    if (to === tip) return "round.docs changed nothing";
    const { before } = splitAtLine(await host.git.files(tip, to), closePolicies(host.settings.policies));
    written = { from: tip, to, outside: before.map(({ path }) => path) };
    await record(host, { type: "docs.written", ...written });
  }
  await host.git.advance(round.start.branch, tip, written.to);
  if (written.outside.length === 0) return `committed as ${shortSha(written.to)}`;
  throw cannotClose(
    `the round.docs command changed ${written.outside.join(", ")}, so the round needs a new review`,
    `have a reviewer run teamgate review --as <seat> --commit ${written.to}, then ${CLOSE_AGAIN}`,
    "to let such files change without a review, list them under policies.review-line.after",
  );
}

async function commitDocs(host: RoundHost, round: Round, command: string, from: string): Promise<string> {
  const { signer } = await authorsIn(host, round, await baseOf(host, round, from), from);
  const message = signedMessage(`Update the docs for round ${round.start.round}`, signer, host.rules);
  return inScratch(host, from, async (there) => {
    const { root } = there.worktree;
    const { code, tail } = await runShown(host, command, root);
    if (code !== 0) {
      const why = `the round.docs command exited with ${code}: ${lastStepOf(tail) ?? command}`;
      throw cannotClose(why, `fix that command, then ${CLOSE_AGAIN}`);
    }
    await host.git.commitAll(root, message);
    // The command may have committed by itself.
    const to = await host.git.head(root);
    // The push gate would find it too, but no later commit could take it out of the branch's history.
    const hits = await scanWork(there, await privatePatternsOf(there), from, to);
    if (hits.length === 0) return to;
    const why = `the round.docs command wrote private text at ${hits.join(", ")}`;
    throw cannotClose(why, `fix that command, then ${CLOSE_AGAIN}`);
  });
}

export async function installStep(host: RoundHost, head: string, named: string | undefined): Promise<string> {
  const { round, policies } = host.settings;
  if (!round.install) return "nothing to run, as round.install is not set";
  const version = named ?? dig(parsedJson((await host.worktree.readAt(head, "package.json")) ?? ""), "version");
  if (typeof version !== "string") return "nothing installed, as neither --install nor package.json names a version";
  const { outcome, message } = await (policies.done.release?.length
    ? inScratch(host, head, (checkedIn) => install(host, { version, checkedIn }))
    : install(host, { version }));
  if (outcome !== "refused" && outcome !== "failed") return message;
  const otherwise = "to install another version, run teamgate round close --install <version>";
  throw cannotClose(message, `fix that, then ${CLOSE_AGAIN}`, otherwise);
}
