import { attempt, Failure, messageOf } from "../../base/failure.js";
import { stopIfAborted } from "../checks/local-context.js";
import { withLock } from "../checks/slots.js";
import { awaitChecks } from "./await-checks.js";
import { merge, type PullPlan, pullRequest, push } from "./github-steps.js";
import { docs, freeze, installStep, review, suite } from "./local-steps.js";
import { readRound, record, transact } from "./record.js";
import { publishRoundReport } from "./reports.js";
import { baseOf } from "./review.js";
import { BRANCH_LOCK, integrationTipOf, type RoundHost, tipOfBranch } from "./round-host.js";
import type { StepEnded } from "./rules/record.js";
import { commitToReview } from "./rules/review-rules.js";
import { frozenHead, passedStep, type Round, requireOpen } from "./rules/round.js";

type Step = StepEnded["step"];

export interface CloseRequest {
  /** The version for the install step. */
  install?: string;
  /** If set, the round ends for this reason and no step runs. */
  abandon?: string;
}

class StepFailure extends Failure {
  constructor(
    readonly step: Step,
    cause: unknown,
  ) {
    super("failed", messageOf(cause), cause instanceof Failure ? cause.repair : null);
  }
}

/** Resumes where an earlier close stopped. Does nothing if the round is closed. */
export function closeRound(
  host: RoundHost,
  { install, abandon }: CloseRequest,
): Promise<{ round: Round; failure?: StepFailure; unfinished: string[] }> {
  return withLock(host, BRANCH_LOCK, async () => {
    const round = await readRound(host);
    if (round.closed) return { round, unfinished: round.closed.unfinished };
    const unfinished = await unfinishedIn(host, round);
    const failure = abandon === undefined && (await attempt(() => runSteps(host, round, install, unfinished)));
    if (failure instanceof StepFailure) return { round: await readRound(host), failure, unfinished };
    if (failure) throw failure;
    await record(host, { type: "round.closed", unfinished, abandoned: abandon ?? null });
    return { round: await readRound(host), unfinished };
  });
}

/** Lifts the freeze, after waiting for any running close. */
export function reopenRound(host: RoundHost): Promise<void> {
  return withLock(host, BRANCH_LOCK, () =>
    transact(host, (journal) => {
      const round = requireOpen(journal.round);
      if (mergedHead(round)) {
        const message = `round ${round.start.round} cannot be reopened, because its pull request is already merged`;
        throw new Failure("frozen", message, "run teamgate round close to finish it, then start a new round");
      }
      if (round.frozen) journal.add({ type: "round.reopened" });
    }),
  );
}

async function runSteps(
  host: RoundHost,
  before: Round,
  version: string | undefined,
  unfinished: string[],
): Promise<undefined> {
  // Once the round is merged its branch may be deleted, so the steps that need the branch are skipped.
  let head = mergedHead(before);
  if (!head) {
    const tip = await integrationTipOf(host, before);
    const reviewed = commitToReview(before, tip);
    await runAlways(host, "freeze", reviewed, (round) => freeze(host, round, tip));
    await runAlways(host, "review", reviewed, (round) => review(host, round, tip));
    await runOnce(host, "suite", reviewed, (round) => suite(host, round, reviewed));
    await runOnce(host, "docs", reviewed, (round) => docs(host, round, tip));
    head = await integrationTipOf(host, before);
  }
  for (const plan of await planPulls(host, await readRound(host), head)) {
    await runOnce(host, "push", plan.commit, () => push(host, plan));
    const opened = await runAlways(host, "pull-request", plan.commit, (round) => pullRequest(host, round, plan));
    await runAlways(host, "ci", plan.commit, () => awaitChecks(host, plan, opened));
    await runOnce(host, "merge", plan.commit, () => merge(host, plan, opened.pull));
  }
  await runOnce(host, "install", head, () => installStep(host, head, version));
  await runOnce(host, "report", head, (round) => publishRoundReport(host, round.start.round, unfinished));
}

/** Runs a step unless it has already passed for this commit. */
async function runOnce(
  host: RoundHost,
  step: Step,
  commit: string,
  work: (round: Round) => Promise<string>,
): Promise<void> {
  if (!passedStep(await readRound(host), step, commit)) await runAlways(host, step, commit, work);
}

/**
 * Runs a step even if it passed before, because its result can change, and records any result but a repeated pass.
 * Each step reads the record again, because a review can arrive while the close is running.
 */
async function runAlways<Result extends string | { detail: string; pull: number }>(
  host: RoundHost,
  step: Step,
  commit: string,
  work: (round: Round) => Promise<Result>,
): Promise<Result> {
  stopIfAborted(host.signal);
  const [round, began] = [await readRound(host), Date.now()];
  const recordEnd = (ok: boolean, detail: string, pull: number | null): Promise<void> =>
    record(host, { type: "step.ended", step, commit, ok, ms: Date.now() - began, detail, pull });
  const result = await work(round).catch(async (error: unknown) => {
    stopIfAborted(host.signal);
    await recordEnd(false, messageOf(error), null);
    throw new StepFailure(step, error);
  });
  if (passedStep(round, step, commit)) return result;
  const { detail, pull } = typeof result === "string" ? { detail: result, pull: null } : result;
  await recordEnd(true, detail, pull);
  host.say(`${step}: ${detail}`);
  return result;
}

function mergedHead(round: Round): string | null {
  const head = frozenHead(round);
  return head && passedStep(round, "merge", head) ? head : null;
}

/**
 * The pull requests that are not yet merged: one, or under `pr-per-change` one for each merged builder branch.
 * The last includes the docs.
 */
async function planPulls(host: RoundHost, round: Round, whole: string): Promise<PullPlan[]> {
  const { branch, mode } = round.start;
  const isSplit = mode === "pr-per-change";
  const earlier = isSplit ? (await host.git.merges(round.start.commit, whole)).slice(0, -1) : [];
  const base = await baseOf(host, round, whole);
  const plans: PullPlan[] = [];
  for (const [index, commit] of [...earlier, whole].entries()) {
    if (await host.worktree.isAncestor(commit, base)) continue;
    const name = isSplit ? `${branch}-change-${index + 1}` : branch;
    plans.push({ branch: name, base: plans.at(-1)?.commit ?? base, commit, whole });
  }
  return plans.filter(({ commit }) => !passedStep(round, "merge", commit));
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
