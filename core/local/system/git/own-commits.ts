import { Failure } from "../../../base/failure.js";
import { integrationMatcher } from "../../../context/repo-context.js";
import type { Policy } from "../../../policy/policy.js";
import { trunkAmong } from "../../checks/branches.js";
import { LocalHistory } from "./local-history.js";
import { type ListedBranch, Worktree } from "./worktree.js";

interface BranchRef {
  ref: string;
  /** Null for a local branch. */
  remote: string | null;
  branch: string;
  commit: string;
}

/** The commits of the checked-out branch that its base does not have. */
export interface OwnCommits {
  branch: string;
  head: string;
  /** Selects the commits that are this branch's own. */
  revisions: string[];
  /** The branch as it was last seen on a remote. */
  pushed: BranchRef | null;
  /** Some other branch that holds this commit. */
  otherBranchWith(commit: string): Promise<string | null>;
}

/** Leaves out the commits of `base`, of the default and integration branches, and those that `since` covers. */
export async function ownCommits(
  cwd: string,
  policy: Policy,
  base?: string,
  listed?: readonly ListedBranch[],
): Promise<OwnCommits> {
  const history = new LocalHistory(cwd);
  const worktree = new Worktree(cwd);
  const all = listed ?? (await worktree.branches());
  const current = all.find(({ isCheckedOut }) => isCheckedOut);
  if (!current)
    throw new Failure("no-branch", "no branch with commits is checked out", "switch to the branch to be signed");
  const { commit: head, upstream } = current;
  const branch = current.ref.replace("refs/heads/", "");

  const others = branchRefs(all).filter((other) => other.ref !== current.ref);
  const trunk = trunkAmong(all)?.name ?? branch;
  const isIntegration = integrationMatcher(policy.settings, trunk);
  // When a base is given, ignore local branches, which may hold commits that were never pushed.
  const shared = others
    .filter((other) => other.branch === trunk || isIntegration(other.branch))
    .filter((other) => other.remote || base === undefined);
  const bases = shared.map(({ commit }) => commit);
  if (base !== undefined) {
    const named = await history.resolve(base);
    if (!named) throw new Failure("base", `the base "${base}" names no commit`, "correct it, or fetch that branch");
    bases.push(named, (await history.resolve(`${base}@{upstream}`)) ?? named);
  }
  if (bases.length === 0)
    throw new Failure("base", `the base of ${branch} is not known`, "name it, as in --base origin/main");
  const { since } = policy.team;
  const boundary = since && (await history.resolve(since));
  if (since && !boundary)
    throw new Failure("since-missing", `since "${since}" names no commit`, "correct it, or fetch that commit");

  const copies = others.filter((other) => other.remote && other.branch === branch);
  const pushed = copies.find((copy) => copy.ref === upstream) ?? copies[0] ?? null;
  return {
    branch,
    head,
    revisions: [head, ...new Set([...bases, ...(boundary ? [boundary] : [])].map((commit) => `^${commit}`))],
    pushed,
    async otherBranchWith(commit): Promise<string | null> {
      const holding = branchRefs(await worktree.branches(`--contains=${commit}`));
      const found = holding.find((other) => other.branch !== branch);
      return found?.ref.replace(/^refs\/(heads|remotes)\//, "") ?? null;
    },
  };
}

function branchRefs(listed: readonly ListedBranch[]): BranchRef[] {
  return listed.flatMap(({ ref, commit }) => {
    const [, remote = null, branch] = /^refs\/(?:heads|remotes\/([^/]+))\/(.+)$/.exec(ref) ?? [];
    return branch && branch !== "HEAD" ? [{ ref, remote, branch, commit }] : [];
  });
}
