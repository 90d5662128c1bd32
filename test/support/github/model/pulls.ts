import { contains } from "../git/history.js";
import { announce, editIssue, type IssueText, newIssue, setIssueState } from "./issues.js";
import { was, wasIn } from "./lags.js";
import { dequeue } from "./merge-queue.js";
import { refuse } from "./refusal.js";
import { type Actor, openPullsOf, type Pull, type Repo, tipOf } from "./state.js";

type NewPull = IssueText &
  Pick<Pull, "headRepo" | "headRef" | "baseRef"> &
  Partial<Pick<Pull, "draft" | "autoMerge" | "stackBase">>;

const existingTip = (repo: Repo, branch: string) =>
  tipOf(repo, branch) ?? refuse(422, `Validation Failed: no branch ${branch}`);

function catchUp(repo: Repo, pull: Pull) {
  pull.headSha = existingTip(pull.headRepo, pull.headRef);
  pull.baseSha = existingTip(repo, pull.baseRef);
  repo.mirror?.push(`refs/pull/${pull.number}/head`, pull.headSha);
  repo.refs.set(`refs/pull/${pull.number}/head`, pull.headSha);
}

export function openPull(repo: Repo, by: Actor, { title, body, draft = false, autoMerge = false, ...ends }: NewPull) {
  const { headRepo, headRef, baseRef } = ends;
  const [headSha, baseSha] = [existingTip(headRepo, headRef), existingTip(repo, baseRef)];
  if (
    openPullsOf(repo).some((each) => each.headRepo === headRepo && each.headRef === headRef && each.baseRef === baseRef)
  )
    refuse(422, `Validation Failed: A pull request already exists for ${headRepo.owner}:${headRef}.`);
  if (contains(repo.git, baseSha, headSha))
    refuse(422, `Validation Failed: No commits between ${baseRef} and ${headRef}`);
  const pull: Pull = {
    ...newIssue(repo, by, { title, body }),
    ...ends,
    headSha,
    baseSha,
    draft,
    autoMerge,
    reviews: [],
    threads: [],
    dismissals: [],
    linked: true,
    retargets: [],
  };
  for (const kind of ["new-pull", "open-list"] as const)
    repo.world.lags.note(kind, pull.number, () => wasIn(repo, "issues", pull.number));
  repo.issues.set(pull.number, pull);
  catchUp(repo, pull);
  announce(repo, by, pull, "opened");
  return pull;
}

export function editPull(
  repo: Repo,
  by: Actor,
  pull: Pull,
  { base = pull.baseRef, ...text }: IssueText & { base?: string },
) {
  const changes = base === pull.baseRef ? {} : { base: { ref: { from: pull.baseRef }, sha: { from: pull.baseSha } } };
  if (changes.base) Object.assign(pull, { baseSha: existingTip(repo, base), baseRef: base });
  if (changes.base) pull.retargets.push({ id: repo.world.nextId(), login: by.login, at: repo.world.clock.iso() });
  editIssue(repo, by, pull, text, changes);
}

export function setPullState(repo: Repo, by: Actor, pull: Pull, state: Pull["state"], reason?: string) {
  if (state === "open" && pull.merge) refuse(422, "Validation Failed: a merged pull request cannot be reopened");
  if (state === "open") catchUp(repo, pull);
  else dequeue(repo, by, pull);
  setIssueState(repo, by, pull, state, reason);
}

/** Brings pull requests up to date with a branch that moved, or closes them when it is gone. */
export function followBranch(pushed: Repo, by: Actor, branch: string, after?: string) {
  const repo = pushed.parent ?? pushed;
  for (const pull of openPullsOf(repo)) {
    const isHead = pull.headRepo === pushed && pull.headRef === branch;
    if (!after && (isHead || (repo === pushed && pull.baseRef === branch))) setPullState(repo, by, pull, "closed");
    if (!after || !isHead) continue;
    const before = pull.headSha;
    dequeue(repo, by, pull);
    repo.world.lags.note("head", pull.number, () => was(pull, "headSha", "baseSha", "updated", "order"));
    catchUp(repo, pull);
    announce(repo, by, pull, "synchronize", { before, after });
  }
}
