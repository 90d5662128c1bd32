import type { Api } from "../../adapters/github/api.js";
import { Failure } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Policy } from "../../policy/policy.js";
import { freshWorktree } from "../checks/fresh-worktree.js";
import { type LocalContext, stopIfAborted } from "../checks/local-context.js";
import type { RoundGit } from "../system/git/round-git.js";
import type { Limits } from "./rules/limits.js";
import type { Round } from "./rules/round.js";

/** The name of the one temporary worktree, which only the holder of `BRANCH_LOCK` uses. */
export const SCRATCH = "round";
/** Held while moving the integration branch, so that nothing is merged after the freeze. */
export const BRANCH_LOCK = "round-branch";

/** What round commands need. The worktree and rules come from the main checkout, which no builder edits. */
export interface RoundHost extends LocalContext {
  rules: Policy;
  limits: Limits;
  git: RoundGit;
  /** Fails without a token. `api` is for opening and merging a pull request, which only a round does. */
  hosted(): Promise<{ context: RepoContext; api: Api }>;
}

export async function tipOfBranch({ worktree }: RoundHost, branch: string | null): Promise<string | null> {
  return branch === null ? null : worktree.resolve(`refs/heads/${branch}`);
}

export async function integrationTipOf(host: RoundHost, { start: { branch } }: Round): Promise<string> {
  const tip = await tipOfBranch(host, branch);
  if (tip) return tip;
  const repair = `restore it with git branch ${shellWord(branch)} <its last commit>`;
  throw new Failure("branch", `the round's branch ${branch} has been deleted`, repair);
}

/** Runs `work` in a temporary worktree of `commit`. It queues no sweep, since that commit may never be merged. */
export async function inScratch<T>(
  host: RoundHost,
  commit: string,
  work: (there: LocalContext) => Promise<T>,
): Promise<T> {
  try {
    const there = await freshWorktree(host, SCRATCH, commit);
    const result = await work({ ...there, envOptions: { ...there.envOptions, queuesSweeps: false } });
    stopIfAborted(host.signal);
    return result;
  } finally {
    await host.clone.discard(SCRATCH);
  }
}
