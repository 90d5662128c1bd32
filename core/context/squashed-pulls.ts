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
  const candidates = unsigned
    .filter((commit) => commit.verifiedBy === GITHUB_ITSELF && commit.parentCount === 1)
    .slice(0, MOST_LOOKUPS);
  const found = await inParallel(candidates, async ({ hash }): Promise<[string, number][]> => {
    // GitHub also signs web edits and reverts, with any message. A real squash is a pull request's merge commit.
    const landing = (await host.repo.pushes.mergedPullsOf(hash)).find(({ mergeCommit }) => mergeCommit === hash);
    return landing && (await hadPassed(host, landing.head, landing.mergedAt)) ? [[hash, landing.number]] : [];
  });
  return new Map(found.flat());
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
