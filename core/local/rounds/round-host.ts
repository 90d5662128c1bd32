import { Failure } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Policy } from "../../policy/policy.js";
import type { LocalContext } from "../checks/local-context.js";
import type { RoundGit } from "../system/git/round-git.js";
import type { PullWriter } from "./github-pull-writer.js";
import type { Limits } from "./rules/limits.js";
import type { Round } from "./rules/round.js";

export interface Hosted {
  context: RepoContext;
  writer: PullWriter;
}

/** What round commands need. The worktree and rules come from the main checkout, which no builder edits. */
export interface RoundHost extends LocalContext {
  rules: Policy;
  limits: Limits;
  git: RoundGit;
  /** Fails without a token. */
  hosted(): Promise<Hosted>;
}

export function tipOfBranch({ worktree }: RoundHost, branch: string | null): Promise<string | null> {
  return branch === null ? Promise.resolve(null) : worktree.resolve(`refs/heads/${branch}`);
}

export async function integrationTipOf(host: RoundHost, { start }: Round): Promise<string> {
  const tip = await tipOfBranch(host, start.branch);
  if (tip) return tip;
  throw new Failure(
    "branch",
    `the round's branch ${start.branch} has been deleted`,
    `restore it with git branch ${shellWord(start.branch)} <its last commit>`,
  );
}
