import { inParallel } from "../base/in-parallel.js";
import { GITHUB_ITSELF, type HostedCommit } from "../ports/commit.js";
import { wouldBeIn } from "../verdict/observed.js";
import type { Host } from "./host.js";
import { stateAtMerge } from "./rules/gate-at-merge.js";

/** Each lookup costs up to three calls. Commits past this many stay unsigned, and `/teamgate sign` covers them. */
const MOST_LOOKUPS = 100;

/**
 * Finds the unsigned commits that GitHub made by squashing a pull request that had passed the signature gate. Maps
 * each one's hash to that pull request's number.
 */
export async function squashedPulls(host: Host, unsigned: readonly HostedCommit[]): Promise<Map<string, number>> {
  const squashes = await mergesAmong(
    host,
    unsigned.filter(({ parentCount }) => parentCount === 1),
  );
  const passed = await inParallel(squashes, ({ head, mergedAt }) => hadPassed(host, head, mergedAt));
  return new Map(squashes.filter((_, index) => passed[index]).map(({ commit, number }) => [commit.hash, number]));
}

export interface Merge {
  commit: HostedCommit;
  /** The pull request that was merged, and its head. */
  number: number;
  head: string;
  mergedAt: string;
}

/** Finds the commits with which GitHub itself merged a pull request: its squash, or its merge commit. */
export async function mergesAmong({ repo }: Host, commits: readonly HostedCommit[]): Promise<Merge[]> {
  const candidates = commits.filter(({ verifiedBy }) => verifiedBy === GITHUB_ITSELF).slice(0, MOST_LOOKUPS);
  const found = await inParallel(candidates, async (commit): Promise<Merge[]> => {
    // GitHub also signs web edits and reverts, whose message anyone can type. Only its link to a pull request is proof.
    const merged = (await repo.pushes.mergedPullsOf(commit.hash)).find(
      ({ mergeCommit }) => mergeCommit === commit.hash,
    );
    return merged ? [{ commit, number: merged.number, head: merged.head, mergedAt: merged.mergedAt }] : [];
  });
  return found.flat();
}

async function hadPassed({ repo, writes }: Host, head: string, mergedAt: string): Promise<boolean> {
  const [statuses, checkRuns] = await Promise.all([repo.results.statuses(head), repo.results.checkRuns(head)]);
  // An observed gate posts a success whatever it decided.
  const onlyLooksPassed = ({ description }: { description: string }): boolean =>
    (wouldBeIn(description) ?? "passed") !== "passed";
  const reported = {
    statuses: statuses.map((one): typeof one => (onlyLooksPassed(one) ? { ...one, state: "failure" } : one)),
    checkRuns: checkRuns.map((one): typeof one => (onlyLooksPassed(one) ? { ...one, conclusion: "failure" } : one)),
  };
  const poster = { login: await repo.self(), appId: writes.results?.as === "checks" ? writes.results.appId : null };
  return stateAtMerge("signatures", reported, poster, mergedAt) === "passed";
}
