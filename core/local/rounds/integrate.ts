import { Failure } from "../../base/failure.js";
import { clipped, shellWord, shortSha } from "../../base/strings.js";
import type { Policy } from "../../policy/policy.js";
import { redactor } from "../../policy/redact.js";
import type { Seat } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import { isAncestor, trunkOf } from "../checks/branches.js";
import { inTurn } from "../checks/slots.js";
import { queueSweep } from "../checks/sweep-queue.js";
import { checkMerged, SCRATCH, type Stop, signatureStop } from "./batch-check.js";
import { returnItems } from "./items.js";
import { openRound, tick, transact } from "./record.js";
import { clearing, isAdmitted, markersOn } from "./red.js";
import { integrationTipOf, nowOf, type RoundHost, tipOfBranch } from "./round-host.js";
import type { BatchEnded, BatchResult } from "./rules/record.js";
import type { Round } from "./rules/round.js";
import { requireSeat } from "./rules/staffing.js";

/** Held by whatever may move the integration branch, so no merge can land after the freeze. */
export const BRANCH_LOCK = "round-branch";

export type Batch = Pick<BatchEnded, "from" | "to" | "results">;

interface Offer {
  seat: string;
  branch: string;
  commit: string;
}

/** Without `retries`, a branch that was turned away waits until it or the integration branch has moved. */
export async function integrate(host: RoundHost, retries: boolean): Promise<Batch> {
  // Before the wait too, as a close holds the lock for as long as CI takes.
  await unfrozenRound(host);
  return inTurn(host, [BRANCH_LOCK], async () => {
    const [round, began] = [await unfrozenRound(host), nowOf(host)];
    const from = await integrationTipOf(host, round);
    const batch: Batch = { from, to: from, results: [] };
    const trunk = (await trunkOf(host.worktree))?.commit ?? from;
    const ready: Offer[] = [];
    for (const offer of await offersOf(host, round, from)) {
      const red = await redStop(host, round, [offer]);
      const last = round.seats.get(offer.seat)?.lastBatch;
      const isRepeat =
        last?.commit === offer.commit && last.onto === from && (last.stopped_by === "red-marker") === (red !== null);
      if (isRepeat && !retries) continue;
      const stop = red ?? (await signatureStop(host, offer.commit, [from, trunk]));
      if (stop) batch.results.push(resultOf(offer, stop));
      else ready.push(offer);
    }
    // After each merge, not only at the end: a kill during the next check would leave it off the record.
    let [recorded, since, start] = [0, began, from];
    const keep = async (): Promise<void> => {
      const part = { from: start, to: batch.to, results: batch.results.slice(recorded) };
      if (part.results.length > 0) await recordBatch(host, round, part, nowOf(host) - since);
      [recorded, since, start] = [batch.results.length, nowOf(host), batch.to];
    };
    try {
      // One check serves a batch that is sound. Each change of its own pull request has to be sound alone.
      const isLanded =
        ready.length > 1 && round.start.mode === "local-fast" && !(await land(host, round, batch, ready));
      for (const offer of isLanded ? [] : ready) {
        const stop = await land(host, round, batch, [offer]);
        if (stop) batch.results.push(resultOf(offer, stop));
        else await keep();
      }
    } finally {
      await keep();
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
    `${round.start.branch} is frozen for the close`,
    "teamgate round reopen lifts the freeze",
  );
}

async function offersOf(host: RoundHost, round: Round, tip: string): Promise<Offer[]> {
  const offers: Offer[] = [];
  for (const { name: seat, branch } of round.seats.values()) {
    const commit = await tipOfBranch(host, branch);
    if (branch && commit && !(await isAncestor(host.worktree, commit, tip))) offers.push({ seat, branch, commit });
  }
  return offers;
}

async function redStop(host: RoundHost, round: Round, offers: readonly Offer[]): Promise<Stop | null> {
  for (const { seat, branch } of offers) {
    const marker = (await markersOn(host, round, [branch])).find((open) => !isAdmitted(round, seat, open));
    if (!marker) continue;
    const admitting = "or lets the fix merge with teamgate red admit <builder> --reason <text>";
    const detail = `${marker.name} at ${shortSha(marker.commit)}; ${clearing(marker)}, ${admitting}`;
    return { stopped_by: "red-marker", detail };
  }
  return null;
}

/** Merges and checks away from the branch, which moves only when all is well. */
async function land(host: RoundHost, round: Round, batch: Batch, offers: readonly Offer[]): Promise<Stop | null> {
  const { branch } = round.start;
  const merged = await mergeAll(host, round, batch.to, offers).finally(() => host.clone.discard(SCRATCH));
  if (typeof merged !== "string") return merged;
  const checked = await checkMerged(host, batch.to, merged, offers.map(({ seat }) => seat).join(", "));
  if ("stopped_by" in checked) return checked;
  // The hourly suite may have gone red during the check.
  const red = await redStop(host, round, offers);
  if (red) return red;

  await host.git.advance(branch, batch.to, merged);
  batch.to = merged;
  batch.results.push(...offers.map(({ seat, commit }) => ({ seat, commit, stopped_by: null, detail: "" })));
  if (host.envOptions.queuesSweeps && checked.deferred.length > 0)
    await queueSweep(host, { branch, commit: merged }, checked);
  return null;
}

async function mergeAll(
  host: RoundHost,
  { start }: Round,
  onto: string,
  offers: readonly Offer[],
): Promise<string | Stop> {
  const { root } = await host.clone.checkOut(SCRATCH, onto, false);
  const integrator = requireSeat(host.rules.team, start.integrator);
  let tip = onto;
  for (const { seat, commit } of offers) {
    const merged = await host.git.merge(
      root,
      tip,
      commit,
      signedMessage(`Merge the work of ${seat}`, integrator, host.rules),
    );
    if (typeof merged !== "string") {
      const paths = clipped(merged.conflicts.join(", "), 1000);
      return { stopped_by: "conflict", detail: `${paths}; run git merge ${shellWord(start.branch)} and resolve it` };
    }
    tip = merged;
  }
  return tip;
}

function resultOf({ seat, commit }: Offer, stop: Stop): BatchResult {
  return { seat, commit, ...stop };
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
          message: `a merge is stopped by ${detail}`,
        });
      } else if (stopped_by) {
        await returnItems(host, journal, { seat, commit, stopped_by, detail }, batch.to);
        const message = `your commit ${shortSha(commit)} was not merged (${stopped_by}): ${detail}`;
        journal.tell({ key: `batch ${seat} ${commit} ${stopped_by}`, kind: "batch", to: "seat", seat, message });
      }
    }
  });
}
