import { Failure } from "../../base/failure.js";
import { clipped, shellWord, shortSha } from "../../base/strings.js";
import { requireSeat } from "../../policy/team.js";
import { trunkOf } from "../checks/branches.js";
import { withLock } from "../checks/slots.js";
import { queueSweep } from "../checks/sweep-queue.js";
import { checkMerged, type Stop, signatureStop } from "./batch-check.js";
import { tick, transact } from "./record.js";
import { redStop } from "./red.js";
import { BRANCH_LOCK, integrationTipOf, type RoundHost, SCRATCH, tipOfBranch } from "./round-host.js";
import { signedMessage } from "./rules/choose-seats.js";
import type { Journal } from "./rules/journal.js";
import type { BatchEnded, BatchResult } from "./rules/record.js";
import { type Item, itemsOf, type Round, requireOpen } from "./rules/round.js";

interface Candidate {
  seat: string;
  branch: string;
  commit: string;
}

/** Without `retries`, a rejected branch is skipped until it or the integration branch has a new commit. */
export async function integrate(
  host: RoundHost,
  retries: boolean,
): Promise<Pick<BatchEnded, "from" | "to" | "results">> {
  // Check before waiting for the lock too, because a close holds it for as long as CI runs.
  await unfrozenRound(host);
  return withLock(host, BRANCH_LOCK, async () => {
    const round = await unfrozenRound(host);
    const from = await integrationTipOf(host, round);
    const batch = new Batch(host, round, from);
    await batch.mergeAll(await batch.candidates(retries));
    return { from, to: batch.tip, results: batch.results };
  });
}

async function unfrozenRound(host: RoundHost): Promise<Round> {
  const round = requireOpen((await tick(host)).round);
  if (!round.frozen) return round;
  const message = `round ${round.start.round} is being closed, so nothing more is merged into ${round.start.branch}`;
  throw new Failure("frozen", message, "to merge more work, run teamgate round reopen first");
}

class Batch {
  readonly results: BatchResult[] = [];
  /** How far the round's record has got. */
  private saved: { count: number; at: number; tip: string };

  constructor(
    private readonly host: RoundHost,
    private readonly round: Round,
    /** The integration branch's head. */
    public tip: string,
  ) {
    this.saved = { count: 0, at: Date.now(), tip };
  }

  /** The branches with new work. Those that a marker or a commit message stops are rejected here. */
  async candidates(retries: boolean): Promise<Candidate[]> {
    const { host, round, tip } = this;
    const trunk = (await trunkOf(host.worktree))?.commit ?? tip;
    const ready: Candidate[] = [];
    for (const { name: seat, branch, lastBatch: last } of round.seats.values()) {
      const commit = await tipOfBranch(host, branch);
      if (!branch || !commit || (await host.worktree.isAncestor(commit, tip))) continue;
      const red = await redStop(host, round, [{ seat, branch }]);
      const isRepeat = last?.commit === commit && last.onto === tip && (last.stopped_by === "red-marker") === !!red;
      if (isRepeat && !retries) continue;
      const stop = red ?? (await signatureStop(host, commit, [tip, trunk]));
      if (stop) this.results.push({ seat, commit, ...stop });
      else ready.push({ seat, branch, commit });
    }
    return ready;
  }

  async mergeAll(candidates: readonly Candidate[]): Promise<void> {
    try {
      // Try all branches together first, except under `pr-per-change`, where each must pass alone.
      const mayCombine = candidates.length > 1 && this.round.start.mode === "local-fast";
      if (mayCombine && (await this.tryMerge(candidates)) === null) return;
      for (const candidate of candidates) {
        const stop = await this.tryMerge([candidate]);
        if (stop) this.results.push({ seat: candidate.seat, commit: candidate.commit, ...stop });
        // Save after each merge, so that it is not lost if the process is killed during the next check.
        else await this.save();
      }
    } finally {
      await this.save();
    }
  }

  /** Merges and checks in a scratch worktree. The integration branch moves only if the checks pass. */
  private async tryMerge(candidates: readonly Candidate[]): Promise<Stop | null> {
    const { host, round, tip } = this;
    const { branch } = round.start;
    const merged = await this.makeMergeCommits(candidates).finally(() => host.clone.discard(SCRATCH));
    if (typeof merged !== "string") return merged;
    const checked = await checkMerged(host, tip, merged, candidates.map(({ seat }) => seat).join(", "));
    if ("stopped_by" in checked) return checked;
    // The hourly suite may have gone red during the check.
    const red = await redStop(host, round, candidates);
    if (red) return red;

    await host.git.advance(branch, tip, merged);
    this.tip = merged;
    for (const { seat, commit } of candidates) this.results.push({ seat, commit, stopped_by: null, detail: "" });
    if (host.envOptions.queuesSweeps) await queueSweep(host, { branch, commit: merged }, checked);
    return null;
  }

  private async makeMergeCommits(candidates: readonly Candidate[]): Promise<string | Stop> {
    const { clone, git, rules } = this.host;
    const { branch, integrator } = this.round.start;
    const scratch = await clone.checkOut(SCRATCH, this.tip, false);
    for (const { seat, commit } of candidates) {
      const message = signedMessage(`Merge the work of ${seat}`, requireSeat(rules.team, integrator), rules);
      const conflicts = clipped((await git.merge(scratch.root, commit, message)).join(", "), 1000);
      const repair = `in the builder's worktree, run git merge ${shellWord(branch)}, resolve the conflicts and commit`;
      if (conflicts) return { stopped_by: "conflict", detail: `it conflicts in ${conflicts}; ${repair}` };
    }
    return git.head(scratch.root);
  }

  private async save(): Promise<void> {
    const { saved, tip } = this;
    const [results, ms] = [this.results.slice(saved.count), Date.now() - saved.at];
    if (results.length === 0) return;
    await transact(this.host, async (journal) => {
      journal.add({ type: "batch.ended", ms, from: saved.tip, to: tip, results });
      for (const result of results) {
        if (result.stopped_by === "red-marker")
          journal.tell("lead", "batch", `red ${result.detail}`, `merging is stopped, because ${result.detail}`);
        else if (result.stopped_by) await this.sendBack(journal, result);
      }
    });
    this.saved = { count: this.results.length, at: Date.now(), tip };
  }

  /** Gives a builder back the items in its rejected commit, and tells it why. */
  private async sendBack(journal: Journal, { seat, commit, stopped_by, detail }: BatchResult): Promise<void> {
    const { worktree } = this.host;
    const isRejected = async ({ progress }: Item): Promise<boolean> => {
      if (!("commit" in progress) || progress.commit === null) return false;
      if (progress.commit === commit) return progress.state === "done";
      // The builder has committed again since, so the next batch decides on this item.
      if (await worktree.isAncestor(commit, progress.commit)) return false;
      return progress.state === "assigned" || !(await worktree.isAncestor(progress.commit, this.tip));
    };
    for (const item of [...itemsOf(journal.round, seat, "done"), ...itemsOf(journal.round, seat, "assigned")]) {
      if (await isRejected(item))
        journal.add({ type: "item.returned", item: item.id, seat, commit, why: `${stopped_by}: ${detail}` });
    }
    const message = `your commit ${shortSha(commit)} was not merged (${stopped_by}): ${detail}`;
    journal.tell({ seat }, "batch", `batch ${seat} ${commit} ${stopped_by}`, message);
  }
}
