import { inParallel } from "../base/in-parallel.js";
import { GITHUB_ITSELF, type HostedCommit } from "../ports/commit.js";
import type { MergedPull } from "../ports/pushes.js";
import type { Host } from "./host.js";
import { readPosted } from "./read-reports.js";
import { hadDecidedToPass } from "./rules/gate-at-merge.js";

/** Each lookup costs up to three calls. Commits past this many stay unsigned, and `/teamgate sign` covers them. */
const MOST_LOOKUPS = 100;

/**
 * Finds the unsigned commits that GitHub made by squashing a pull request that had passed the signature gate. Maps
 * each one's hash to that pull request's number.
 */
export async function squashedPulls(host: Host, unsigned: readonly HostedCommit[]): Promise<Map<string, number>> {
  const candidates = unsigned.filter(({ parentCount }) => parentCount === 1);
  const squashes = await mergesAmong(host, candidates);
  const passed = await inParallel(squashes, async ({ head, mergedAt }) =>
    hadDecidedToPass("signatures", await readPosted(host, head), mergedAt),
  );
  return new Map(squashes.filter((_, index) => passed[index]).map(({ commit, number }) => [commit.hash, number]));
}

type Merge = MergedPull & { commit: HostedCommit };

/** Finds the commits with which GitHub itself merged a pull request: its squash, or its merge commit. */
export async function mergesAmong({ repo }: Host, commits: readonly HostedCommit[]): Promise<Merge[]> {
  const candidates = commits.filter(({ verifiedBy }) => verifiedBy === GITHUB_ITSELF).slice(0, MOST_LOOKUPS);
  const found = await inParallel(candidates, async (commit): Promise<Merge[]> => {
    // GitHub also signs web edits and reverts, whose message anyone can type. Only its link to a pull request is proof.
    const pulls = await repo.pushes.mergedPullsOf(commit.hash);
    const merged = pulls.find(({ mergeCommit }) => mergeCommit === commit.hash);
    return merged ? [{ ...merged, commit }] : [];
  });
  return found.flat();
}
