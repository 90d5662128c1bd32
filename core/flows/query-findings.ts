import { threadOf } from "../ledger/paths.js";
import type { FindingsState } from "../review/review-state.js";
import { inParallel } from "./in-parallel.js";
import { Ledger } from "./ledger/ledger.js";
import type { Pull } from "./ports/pulls.js";
import { findingsStateOf } from "./pull/findings-state.js";
import { PullCase } from "./pull/pull-case.js";
import { coverageOn } from "./pull/review-state.js";
import { settle } from "./pull/settle.js";
import type { Site } from "./site.js";

export interface PullFindings extends FindingsState {
  pull: Pull;
  /** Paths that are owed a review after landing. */
  owed: string[];
}

/** Open, merged or closed, with the commands that have not run yet. `site` must be read-only. */
export async function findingsOnPull(site: Site, pull: Pull): Promise<PullFindings> {
  const subject = new PullCase(site, pull);
  const { ledger, failure } = await settle(subject);
  if (failure) throw failure;
  const record = await ledger.thread(pull.number);
  const owed = hasReviewLine(site) && pull.state !== "closed" ? (await coverageOn(subject, record)).owed : [];
  return { pull, ...(await findingsStateOf(subject, record)), owed };
}

/** Looks at the newest `limit` pull requests that can have a finding or owe a review, and gives those that do. */
export async function findingsOnPulls(site: Site, limit: number): Promise<{ pulls: PullFindings[]; more: boolean }> {
  const { repo } = site;
  const ledger = new Ledger(repo.ledger);
  const commit = await ledger.commit();
  const recorded = (commit ? await repo.ledger.listAll(commit) : []).flatMap((path) => threadOf(path) ?? []);
  // One that lands unreviewed leaves nothing in the ledger.
  const merged = hasReviewLine(site) ? (await repo.pulls.lastMerged(limit + 1)).map(({ number }) => number) : [];
  const numbers = [...new Set([...recorded, ...merged])].sort((a, b) => b - a);

  const found = await inParallel(numbers.slice(0, limit), async (number) => {
    const isWorthReading = hasReviewLine(site) || (await ledger.thread(number)).findings.length > 0;
    const pull = isWorthReading ? await repo.pulls.get(number) : null;
    return pull && pull.state !== "closed" ? [await findingsOnPull(site, pull)] : [];
  });
  const pulls = found.flat().filter(({ findings, owed }) => findings.length + owed.length > 0);
  return { pulls, more: numbers.length > limit };
}

function hasReviewLine({ policy }: Site): boolean {
  return (policy.settings.policies["review-line"].after ?? []).length > 0;
}
