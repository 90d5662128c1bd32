import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { isAncestor } from "../checks/branches.js";
import { inTurn } from "../checks/slots.js";
import { Closing, type Shipment, StepFailure } from "./closing.js";
import { BRANCH_LOCK } from "./integrate.js";
import { docs, freeze, installStep, review, suite } from "./local-steps.js";
import { lastRound, latestJournal, openRound, readNumbered, record, transact } from "./record.js";
import { publishReport } from "./reports.js";
import { baseOf } from "./review.js";
import { integrationTipOf, nowOf, type RoundHost, tipOfBranch } from "./round-host.js";
import { reportOf } from "./rules/report.js";
import { subjectOf } from "./rules/review-rules.js";
import type { Round } from "./rules/round.js";
import { ship } from "./ship.js";

export interface CloseRequest {
  /** The version for the install step. */
  install?: string;
  /** The reason for ending the round without its close. */
  abandon?: string;
}

export interface Close {
  round: Round;
  failure: StepFailure | null;
  unfinished: string[];
}

/** Goes on from wherever an earlier close stopped. On a closed round it does nothing. */
export function closeRound(host: RoundHost, request: CloseRequest): Promise<Close> {
  return inTurn(host, [BRANCH_LOCK], async () => {
    const closing = new Closing(host, lastRound(await latestJournal(host)));
    const { closed } = closing.round;
    if (closed) return { round: closing.round, failure: null, unfinished: closed.unfinished };
    const unfinished = await unfinishedIn(host, closing.round);
    const failure = request.abandon === undefined ? await attempt(() => runSteps(closing, request, unfinished)) : null;
    if (failure && !(failure instanceof StepFailure)) throw failure;
    if (!failure) await record(host, { type: "round.closed", unfinished, abandoned: request.abandon ?? null });
    return { round: lastRound(await latestJournal(host)), failure: failure ?? null, unfinished };
  });
}

/** Waits for a close that is under way. */
export function reopenRound(host: RoundHost): Promise<void> {
  return inTurn(host, [BRANCH_LOCK], () =>
    transact(host, (journal) => {
      const round = openRound(journal);
      if (landedHead(new Closing(host, round))) {
        const repair = "finish with teamgate round close, and start another round for more work";
        throw new Failure("frozen", `${round.start.branch} is already merged`, repair);
      }
      if (round.frozen) journal.add({ type: "round.reopened" });
    }),
  );
}

async function runSteps(closing: Closing, request: CloseRequest, unfinished: string[]): Promise<undefined> {
  const { host } = closing;
  const head = landedHead(closing) ?? (await prepare(closing));
  for (const shipment of await shipmentsOf(closing, head)) await ship(closing, shipment);
  await closing.once("install", head, () => installStep(closing, head, request.install));
  await closing.once("report", head, async () => {
    const [number, now] = [closing.round.start.round, nowOf(host)];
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

/** Once the head is merged, nothing can fail the steps before. The branch may even be gone. */
function landedHead(closing: Closing): string | null {
  const { frozen, docs: written } = closing.round;
  const head = frozen && (written?.from === frozen.commit ? written.to : frozen.commit);
  return head && closing.passed("merge", head) ? head : null;
}

/** Steps 1 to 4. Gives the head to ship. */
async function prepare(closing: Closing): Promise<string> {
  const tip = await integrationTipOf(closing.host, closing.round);
  const subject = subjectOf(closing.round, tip);
  await closing.always("freeze", subject, () => freeze(closing, tip));
  await closing.always("review", subject, () => review(closing, tip));
  await closing.once("suite", subject, () => suite(closing, subject));
  await closing.once("docs", subject, () => docs(closing, tip));
  return integrationTipOf(closing.host, closing.round);
}

/** Under `pr-per-change`, each merge of a builder's branch is a change. The docs go with the last. */
async function shipmentsOf({ host, round }: Closing, whole: string): Promise<Shipment[]> {
  const { branch, mode } = round.start;
  const base = await baseOf(host, round, whole);
  if (mode === "local-fast") return [{ branch, base, commit: whole, whole }];
  const earlier = (await host.git.merges(round.start.commit, whole)).slice(0, -1);
  const shipments: Shipment[] = [];
  for (const [index, commit] of [...earlier, whole].entries()) {
    if (await isAncestor(host.worktree, commit, base)) continue;
    shipments.push({ branch: `${branch}-change-${index + 1}`, base: shipments.at(-1)?.commit ?? base, commit, whole });
  }
  return shipments;
}

/** An item is finished when its seat said so and its work is in: the commit of that moment, or all of a branch since rebased. */
async function unfinishedIn(host: RoundHost, { start, items, seats }: Round): Promise<string[]> {
  const tip = await tipOfBranch(host, start.branch);
  const isIn = async (commit: string | null): Promise<boolean> =>
    Boolean(tip && commit && (await isAncestor(host.worktree, commit, tip)));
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
