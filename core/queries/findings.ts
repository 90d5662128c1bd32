import { inParallel } from "../base/in-parallel.js";
import { applyCommands } from "../commands/apply-commands.js";
import { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import { findingsStateOf } from "../gates/review/findings-state.js";
import { coverageOn } from "../gates/review/gate.js";
import type { FindingsState } from "../gates/review/rules/review-state.js";
import { Ledger } from "../ledger/ledger.js";
import { threadOf } from "../ledger/paths.js";
import type { Pull } from "../ports/pulls.js";

export interface PullFindings extends FindingsState {
  pull: Pull;
  /** Paths that still need a review after the merge. */
  owed: string[];
}

/** The findings of a pull request in any state, counting commands not yet run. `context` must be read-only. */
export async function findingsOnPull(context: RepoContext, pull: Pull): Promise<PullFindings> {
  const pr = new PullContext(context, pull);
  const { ledger, failure } = await applyCommands(pr);
  if (failure) throw failure;
  const record = await ledger.thread(pull.number);
  const owed = hasReviewLine(context) && pull.state !== "closed" ? (await coverageOn(pr, record)).owed : [];
  return { pull, ...(await findingsStateOf(pr, record)), owed };
}

/** Reads the newest `limit` candidates, and returns those that have findings or still need a review. */
export async function findingsOnPulls(
  context: RepoContext,
  limit: number,
): Promise<{ pulls: PullFindings[]; more: boolean }> {
  const { repo } = context;
  const ledger = new Ledger(repo.ledger);
  const commit = await ledger.commit();
  const recorded = (commit ? await repo.ledger.listAll(commit) : []).flatMap((path) => threadOf(path) ?? []);
  // A pull request merged without review has no ledger file.
  const merged = hasReviewLine(context) ? (await repo.pulls.lastMerged(limit + 1)).map(({ number }) => number) : [];
  const numbers = [...new Set([...recorded, ...merged])].sort((a, b) => b - a);

  const found = await inParallel(numbers.slice(0, limit), async (number) => {
    const isWorthReading = hasReviewLine(context) || (await ledger.thread(number)).findings.length > 0;
    const pull = isWorthReading ? await repo.pulls.get(number) : null;
    return pull && pull.state !== "closed" ? [await findingsOnPull(context, pull)] : [];
  });
  const pulls = found.flat().filter(({ findings, owed }) => findings.length + owed.length > 0);
  return { pulls, more: numbers.length > limit };
}

function hasReviewLine({ policy }: RepoContext): boolean {
  return (policy.settings.policies["review-line"].after ?? []).length > 0;
}
