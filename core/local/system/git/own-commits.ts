import { Failure } from "../../../base/failure.js";
import { integrationMatcher } from "../../../context/repo-context.js";
import type { Policy } from "../../../policy/policy.js";
import { trunkOf } from "../../checks/branches.js";
import { git, tryGit } from "./git.js";
import { LocalHistory } from "./local-history.js";
import { Worktree } from "./worktree.js";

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
export async function ownCommits(cwd: string, policy: Policy, base: string | undefined): Promise<OwnCommits> {
  const history = new LocalHistory(cwd);
  const worktree = new Worktree(cwd);
  const branch = await worktree.branch();
  const head = await history.resolve("HEAD");
  if (!branch || !head)
    throw new Failure("no-branch", "no branch with commits is checked out", "switch to the branch to be signed");

  const others = (await branchRefs(cwd)).filter((other) => other.ref !== `refs/heads/${branch}`);
  const trunk = (await trunkOf(worktree))?.name ?? branch;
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

  const upstream = (await tryGit(cwd, ["rev-parse", "--symbolic-full-name", "@{upstream}"])).stdout.trim();
  const copies = others.filter((other) => other.remote && other.branch === branch);
  const pushed = copies.find((copy) => copy.ref === upstream) ?? copies[0] ?? null;
  return {
    branch,
    head,
    revisions: [head, ...new Set([...bases, ...(boundary ? [boundary] : [])].map((commit) => `^${commit}`))],
    pushed,
    async otherBranchWith(commit): Promise<string | null> {
      const found = (await branchRefs(cwd, `--contains=${commit}`)).find((other) => other.branch !== branch);
      return found?.ref.replace(/^refs\/(heads|remotes)\//, "") ?? null;
    },
  };
}

async function branchRefs(cwd: string, ...filters: string[]): Promise<BranchRef[]> {
  const format = "--format=%(objectname) %(refname)";
  const listed = await git(cwd, ["for-each-ref", format, ...filters, "refs/heads", "refs/remotes"]);
  return [...listed.matchAll(/^(\w+) (refs\/(?:heads|remotes\/([^/\n]+))\/(.+))$/gm)]
    .map(([, commit = "", ref = "", remote = null, branch = ""]) => ({ ref, remote, branch, commit }))
    .filter(({ branch }) => branch !== "HEAD");
}
