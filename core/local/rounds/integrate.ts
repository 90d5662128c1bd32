import { Failure } from "../../base/failure.js";
import { clipped, shellWord, shortSha } from "../../base/strings.js";
import type { Policy } from "../../policy/policy.js";
import { redactor } from "../../policy/redact.js";
import type { Seat } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import { trunkOf } from "../checks/branches.js";
import { withAnyLock } from "../checks/slots.js";
import { queueSweep } from "../checks/sweep-queue.js";
import { checkMerged, SCRATCH, type Stop, signatureStop } from "./batch-check.js";
import { returnItems } from "./items.js";
import { openRound, tick, transact } from "./record.js";
import { howToClear, isAdmitted, markersOn } from "./red.js";
import { integrationTipOf, type RoundHost, tipOfBranch } from "./round-host.js";
import { requireSeat } from "./rules/choose-seats.js";
import type { BatchEnded } from "./rules/record.js";
import type { Round } from "./rules/round.js";

/** Held while moving the integration branch, so that nothing is merged after the freeze. */
export const BRANCH_LOCK = "round-branch";

export type Batch = Pick<BatchEnded, "from" | "to" | "results">;

interface Candidate {
  seat: string;
  branch: string;
  commit: string;
}

/** Without `retries`, a rejected branch is skipped until it or the integration branch has a new commit. */
export async function integrate(host: RoundHost, retries: boolean): Promise<Batch> {
  // Check before waiting for the lock too, because a close holds it for as long as CI runs.
  await unfrozenRound(host);
  return withAnyLock(host, [BRANCH_LOCK], async () => {
    const [round, began] = [await unfrozenRound(host), Date.now()];
    const from = await integrationTipOf(host, round);
    const batch: Batch = { from, to: from, results: [] };
    const trunk = (await trunkOf(host.worktree))?.commit ?? from;
    const ready: Candidate[] = [];
    const reject = ({ seat, commit }: Candidate, stop: Stop): number => batch.results.push({ seat, commit, ...stop });
    for (const candidate of await candidatesOf(host, round, from)) {
      const red = await redStop(host, round, [candidate]);
      const last = round.seats.get(candidate.seat)?.lastBatch;
      const isRepeat =
        last?.commit === candidate.commit &&
        last.onto === from &&
        (last.stopped_by === "red-marker") === (red !== null);
      if (isRepeat && !retries) continue;
      const stop = red ?? (await signatureStop(host, candidate.commit, [from, trunk]));
      if (stop) reject(candidate, stop);
      else ready.push(candidate);
    }
    // Save after each merge, so that it is not lost if the process is killed during the next check.
    let [recorded, since, start] = [0, began, from];
    const saveResults = async (): Promise<void> => {
      const part = { from: start, to: batch.to, results: batch.results.slice(recorded) };
      if (part.results.length > 0) await recordBatch(host, round, part, Date.now() - since);
      [recorded, since, start] = [batch.results.length, Date.now(), batch.to];
    };
    try {
      // Try all branches together first, except under `pr-per-change`, where each must pass alone.
      const isLanded =
        ready.length > 1 && round.start.mode === "local-fast" && !(await tryMerge(host, round, batch, ready));
      for (const candidate of isLanded ? [] : ready) {
        const stop = await tryMerge(host, round, batch, [candidate]);
        if (stop) reject(candidate, stop);
        else await saveResults();
      }
    } finally {
      await saveResults();
    }
    return batch;
  });
}

export function signedMessage(subject: string, seat: Seat, { commits, patterns }: Policy): string {
  return `${redactor(patterns)(subject)}\n\n${renderSignature(commits.template, seat)}`;
}

async function unfrozenRound(host: RoundHost): Promise<Round> {
  const round = openRound(await tick(host));
  if (!round.frozen) return round;
  throw new Failure(
    "frozen",
    `round ${round.start.round} is being closed, so nothing more is merged into ${round.start.branch}`,
    "to merge more work, run teamgate round reopen first",
  );
}

async function candidatesOf(host: RoundHost, round: Round, tip: string): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const { name: seat, branch } of round.seats.values()) {
    const commit = await tipOfBranch(host, branch);
    if (branch && commit && !(await host.worktree.isAncestor(commit, tip))) candidates.push({ seat, branch, commit });
  }
  return candidates;
}

async function redStop(host: RoundHost, round: Round, candidates: readonly Candidate[]): Promise<Stop | null> {
  for (const { seat, branch } of candidates) {
    const marker = (await markersOn(host, round, [branch])).find((open) => !isAdmitted(round, seat, open));
    if (!marker) continue;
    const admitting = "To merge only the fix, the lead runs teamgate red admit <builder> --reason <why>";
    const detail = `tests failed on ${shortSha(marker.commit)} (marker ${marker.name}); ${howToClear(marker)}. ${admitting}`;
    return { stopped_by: "red-marker", detail };
  }
  return null;
}

/** Merges and checks in a scratch worktree. The integration branch moves only if the checks pass. */
async function tryMerge(
  host: RoundHost,
  round: Round,
  batch: Batch,
  candidates: readonly Candidate[],
): Promise<Stop | null> {
  const { branch } = round.start;
  const merged = await mergeAll(host, round, batch.to, candidates).finally(() => host.clone.discard(SCRATCH));
  if (typeof merged !== "string") return merged;
  const checked = await checkMerged(host, batch.to, merged, candidates.map(({ seat }) => seat).join(", "));
  if ("stopped_by" in checked) return checked;
  // The hourly suite may have gone red during the check.
  const red = await redStop(host, round, candidates);
  if (red) return red;

  await host.git.advance(branch, batch.to, merged);
  batch.to = merged;
  batch.results.push(...candidates.map(({ seat, commit }) => ({ seat, commit, stopped_by: null, detail: "" })));
  if (host.envOptions.queuesSweeps && checked.deferred.length > 0)
    await queueSweep(host, { branch, commit: merged }, checked);
  return null;
}

async function mergeAll(
  host: RoundHost,
  { start }: Round,
  onto: string,
  candidates: readonly Candidate[],
): Promise<string | Stop> {
  const { root } = await host.clone.checkOut(SCRATCH, onto, false);
  const integrator = requireSeat(host.rules.team, start.integrator);
  let tip = onto;
  for (const { seat, commit } of candidates) {
    const merged = await host.git.merge(
      root,
      tip,
      commit,
      signedMessage(`Merge the work of ${seat}`, integrator, host.rules),
    );
    if (typeof merged !== "string") {
      const paths = clipped(merged.conflicts.join(", "), 1000);
      return {
        stopped_by: "conflict",
        detail: `it conflicts in ${paths}; in the builder's worktree, run git merge ${shellWord(start.branch)}, resolve the conflicts and commit`,
      };
    }
    tip = merged;
  }
  return tip;
}

function recordBatch(host: RoundHost, { start }: Round, batch: Batch, ms: number): Promise<void> {
  return transact(host, async (journal) => {
    journal.add({ type: "batch.ended", ms, ...batch });
    for (const { seat, commit, stopped_by, detail } of batch.results) {
      if (stopped_by === "red-marker") {
        journal.tell({
          key: `red ${detail}`,
          kind: "batch",
          to: "lead",
          seat: start.lead,
          message: `merging is stopped, because ${detail}`,
        });
      } else if (stopped_by) {
        await returnItems(host, journal, { seat, commit, stopped_by, detail }, batch.to);
        const message = `your commit ${shortSha(commit)} was not merged (${stopped_by}): ${detail}`;
        journal.tell({ key: `batch ${seat} ${commit} ${stopped_by}`, kind: "batch", to: "seat", seat, message });
      }
    }
  });
}
