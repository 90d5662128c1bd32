import { diverge } from "../git/history.js";
import { mergeTrees } from "../git/merge.js";
import { setIssueState } from "./issues.js";
import { replace } from "./lags.js";
import { checkMerge } from "./protection.js";
import { setRef } from "./refs.js";
import { found, refuse } from "./refusal.js";
import { type Actor, type Pull, type Repo, tipOf } from "./state.js";

export type MergeOptions = {
  method?: "merge" | "squash" | "rebase";
  sha?: string;
  title?: string;
  message?: string;
  admin?: boolean;
};

const conflict = () => refuse(405, "Pull Request is not mergeable: it has conflicts");

/** A commit that GitHub itself makes and signs. */
function webCommit({ world, git }: Repo, login: string, tree: string, parents: string[], message: string) {
  const committer = world.identity({ name: "GitHub", email: "noreply@github.com" });
  return git.putCommit({ tree, parents, message, author: world.identity({ login }), committer }, true);
}

export function mergeCommit(repo: Repo, login: string, ours: string, theirs: string, message: string) {
  return webCommit(repo, login, mergeTrees(repo.git, ours, theirs) ?? conflict(), [ours, theirs], message);
}

export function rebase({ world, git }: Repo, head: string, onto: string) {
  let tip = onto;
  for (const { sha, parents, author, committer, message } of diverge(git, onto, head).ahead) {
    if (parents.length > 1) continue;
    const tree = mergeTrees(git, tip, sha, parents[0]) ?? conflict();
    tip = git.putCommit({
      tree,
      parents: [tip],
      author,
      committer: { ...committer, time: world.clock.seconds() },
      message,
    });
  }
  return tip;
}

/** The commit that the base would move to if the pull request landed on `onto`. */
export function landingCommit(
  repo: Repo,
  by: Actor,
  pull: Pull,
  onto: string,
  { method = "merge", title, message }: MergeOptions,
) {
  if (method === "rebase") return rebase(repo, pull.headSha, onto);
  if (method === "merge") {
    const subject = title ?? `Merge pull request #${pull.number} from ${pull.headRepo.owner}/${pull.headRef}`;
    return mergeCommit(repo, by.login, onto, pull.headSha, `${subject}\n\n${message ?? pull.title}`);
  }
  const list = diverge(repo.git, onto, pull.headSha).ahead.map((commit) => `* ${commit.message.trimEnd()}`);
  const text = `${title ?? `${pull.title} (#${pull.number})`}\n\n${message ?? list.join("\n\n")}`;
  return webCommit(repo, pull.by.login, mergeTrees(repo.git, onto, pull.headSha) ?? conflict(), [onto], text);
}

export function land(repo: Repo, by: Actor, pull: Pull, sha: string) {
  pull.baseSha = found(tipOf(repo, pull.baseRef));
  repo.world.lags.note("commit-pulls", pull.number, () => () => replace(pull, { linked: false }));
  pull.merge = { sha, login: by.login };
  setRef(repo, by, `refs/heads/${pull.baseRef}`, sha);
  setIssueState(repo, by, pull, "closed");
  return sha;
}

export function mergePull(repo: Repo, by: Actor, pull: Pull, options: MergeOptions) {
  if (pull.state === "closed") refuse(405, "Pull Request is not mergeable: it is closed");
  if (pull.draft) refuse(405, "Pull Request is still a draft");
  if (options.sha && options.sha !== pull.headSha)
    refuse(409, "Head branch was modified. Review and try the merge again.");
  if (!options.admin) checkMerge(repo, by, pull.stackBase ?? pull.baseRef, pull.headSha);
  return land(repo, by, pull, landingCommit(repo, by, pull, found(tipOf(repo, pull.baseRef)), options));
}
