import { type ListedBranch, Worktree } from "../system/git/worktree.js";

export interface CheckoutState {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  /** The name that the branch's upstream has on its remote. */
  upstream: string | null;
  branches: ListedBranch[];
}

/** Usually takes one git process, and never looks at the files, which is slow in a large repository. */
export async function readCheckoutState(cwd: string): Promise<CheckoutState> {
  const worktree = new Worktree(cwd);
  const branches = await worktree.branches();
  const current = branches.find(({ isCheckedOut }) => isCheckedOut);
  if (!current)
    return { branch: await worktree.branch(), head: await worktree.resolve("HEAD"), upstream: null, branches };
  const upstream = /^refs\/remotes\/[^/]+\/(.+)/.exec(current.upstream)?.[1] ?? null;
  return { branch: current.ref.replace("refs/heads/", ""), head: current.commit, upstream, branches };
}
