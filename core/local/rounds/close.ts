import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { withAnyLock } from "../checks/slots.js";
import { CloseRun, type PullPlan, StepFailure } from "./close-run.js";
import { BRANCH_LOCK } from "./integrate.js";
import { docs, freeze, installStep, review, suite } from "./local-steps.js";
import { pushAndMerge } from "./push-and-merge.js";
import { lastRound, latestJournal, openRound, readNumbered, record, transact } from "./record.js";
import { publishReport } from "./reports.js";
import { baseOf } from "./review.js";
import { integrationTipOf, type RoundHost, tipOfBranch } from "./round-host.js";
import { reportOf } from "./rules/report.js";
import { commitToReview } from "./rules/review-rules.js";
import type { Round } from "./rules/round.js";

export interface CloseRequest {
  /** The version for the install step. */
  install?: string;
  /** If set, the round ends for this reason and no step runs. */
  abandon?: string;
}

export interface CloseResult {
  round: Round;
  failure: StepFailure | null;
  unfinished: string[];
}

/** Resumes where an earlier close stopped. Does nothing if the round is closed. */
export function closeRound(host: RoundHost, request: CloseRequest): Promise<CloseResult> {
  return withAnyLock(host, [BRANCH_LOCK], async () => {
    const close = new CloseRun(host, lastRound(await latestJournal(host)));
    const { closed } = close.round;
    if (closed) return { round: close.round, failure: null, unfinished: closed.unfinished };
    const unfinished = await unfinishedIn(host, close.round);
    const failure = request.abandon === undefined ? await attempt(() => runSteps(close, request, unfinished)) : null;
    if (failure && !(failure instanceof StepFailure)) throw failure;
    if (!failure) await record(host, { type: "round.closed", unfinished, abandoned: request.abandon ?? null });
    return { round: lastRound(await latestJournal(host)), failure: failure ?? null, unfinished };
  });
}

/** Lifts the freeze, after waiting for any running close. */
export function reopenRound(host: RoundHost): Promise<void> {
  return withAnyLock(host, [BRANCH_LOCK], () =>
    transact(host, (journal) => {
      const round = openRound(journal);
      if (landedHead(new CloseRun(host, round))) {
        const repair = "run teamgate round close to finish this round, and start a new one for further work";
        throw new Failure(
          "frozen",
          `round ${round.start.round} cannot be reopened, because its pull request is already merged`,
          repair,
        );
      }
      if (round.frozen) journal.add({ type: "round.reopened" });
    }),
  );
}

async function runSteps(close: CloseRun, request: CloseRequest, unfinished: string[]): Promise<undefined> {
  const { host } = close;
  const head = landedHead(close) ?? (await prepare(close));
  for (const plan of await planPulls(close, head)) await pushAndMerge(close, plan);
  await close.once("install", head, () => installStep(close, head, request.install));
  await close.once("report", head, async () => {
    const [number, now] = [close.round.start.round, Date.now()];
    const closed = {
      v: 1,
      type: "round.closed",
      at: new Date(now).toISOString(),
      unfinished,
      abandoned: null,
    } as const;
    const events = [...(await readNumbered(host, number)).events, closed];
    return publishReport(host, `round-${number}`, reportOf([events], { day: null, from: 0, to: now + 1 }, host.limits));
  });
}

/** The round's head, if it is already merged. Earlier steps are then skipped, as the branch may be deleted. */
function landedHead(close: CloseRun): string | null {
  const { frozen, docs: written } = close.round;
  const head = frozen && (written?.from === frozen.commit ? written.to : frozen.commit);
  return head && close.passed("merge", head) ? head : null;
}

/** Steps 1 to 4 of the close. Returns the commit to push. */
async function prepare(close: CloseRun): Promise<string> {
  const tip = await integrationTipOf(close.host, close.round);
  const subject = commitToReview(close.round, tip);
  await close.always("freeze", subject, () => freeze(close, tip));
  await close.always("review", subject, () => review(close, tip));
  await close.once("suite", subject, () => suite(close, subject));
  await close.once("docs", subject, () => docs(close, tip));
  return integrationTipOf(close.host, close.round);
}

/** One pull request, or under `pr-per-change` one for each merged builder branch. The last includes the docs. */
async function planPulls({ host, round }: CloseRun, whole: string): Promise<PullPlan[]> {
  const { branch, mode } = round.start;
  const base = await baseOf(host, round, whole);
  if (mode === "local-fast") return [{ branch, base, commit: whole, whole }];
  const earlier = (await host.git.merges(round.start.commit, whole)).slice(0, -1);
  const plans: PullPlan[] = [];
  for (const [index, commit] of [...earlier, whole].entries()) {
    if (await host.worktree.isAncestor(commit, base)) continue;
    plans.push({ branch: `${branch}-change-${index + 1}`, base: plans.at(-1)?.commit ?? base, commit, whole });
  }
  return plans;
}

/** An item is finished when it is marked done and its commit, or its builder's whole branch, is merged. */
async function unfinishedIn(host: RoundHost, { start, items, seats }: Round): Promise<string[]> {
  const tip = await tipOfBranch(host, start.branch);
  const isIn = async (commit: string | null): Promise<boolean> =>
    Boolean(tip && commit && (await host.worktree.isAncestor(commit, tip)));
  const unfinished: string[] = [];
  for (const { id, progress } of items.values()) {
    const isFinished =
      progress.state === "done" &&
      ((await isIn(progress.commit)) ||
        (await isIn(await tipOfBranch(host, seats.get(progress.seat)?.branch ?? null))));
    if (!isFinished) unfinished.push(id);
  }
  return unfinished;
}
