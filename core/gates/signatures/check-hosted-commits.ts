import { setImmediate as nextTurn } from "node:timers/promises";
import { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import { squashedPulls } from "../../context/squashed-pulls.js";
import { batchesOf } from "../../policy/patterns.js";
import type { Policy } from "../../policy/policy.js";
import { GITHUB_ITSELF, type HostedCommit } from "../../ports/commit.js";
import { asSigned, type CheckedCommit, checkCommits } from "./rules/check.js";
import { isFixedBySigning } from "./rules/signature-violations.js";

/**
 * Checks the commits that are not in `base`, except those up to `identity.since`. GitHub's squash of a pull request
 * that passed counts as signed.
 */
export async function checkHostedCommits(
  context: RepoContext,
  base: string,
  commits: readonly HostedCommit[],
  policy: Policy,
): Promise<CheckedCommit<HostedCommit>[]> {
  const checked: CheckedCommit<HostedCommit>[] = [];
  for (const batch of batchesOf(commits, ({ message }) => message)) {
    // Matching patterns blocks the thread, so yield to other jobs between batches.
    await nextTurn();
    for (const one of checkCommits(batch, policy, (commit) => isFromUnsignedAccount(commit, policy))) checked.push(one);
  }
  const judged = await withoutOlder(context, base, checked, policy);
  const unsigned = judged.filter(({ violations }) => violations.some(isFixedBySigning)).map(({ commit }) => commit);
  return asSigned(judged, new Set((await squashedPulls(context, unsigned)).keys()));
}

async function withoutOlder(
  context: RepoContext,
  base: string,
  checked: CheckedCommit<HostedCommit>[],
  { team: { since } }: Policy,
): Promise<CheckedCommit<HostedCommit>[]> {
  if (!since || checked.every(({ violations }) => violations.length === 0)) return checked;

  const { history } = context.repo;
  const boundary = await history.resolve(since);
  if (!boundary)
    throw new Failure("since-missing", `since names no commit: ${since}`, "correct identity.since in the team file");
  const skipped = new Set((await history.compare(base, boundary)).commits.map(({ hash }) => hash));
  return checked.filter(({ commit }) => !skipped.has(commit.hash));
}

/**
 * Whether an account listed under `unsigned` wrote the commit. GitHub verifies only the committer, so the key must
 * be that account's or GitHub's own.
 */
export function isFromUnsignedAccount({ authorLogin, verifiedBy }: HostedCommit, { settings }: Policy): boolean {
  return (
    authorLogin !== null &&
    settings.unsigned.includes(authorLogin) &&
    [authorLogin, GITHUB_ITSELF].includes(verifiedBy ?? "")
  );
}
