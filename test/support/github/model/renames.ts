import { emit } from "./emit.js";
import { editPull } from "./pulls.js";
import { setRef } from "./refs.js";
import { found, refuse } from "./refusal.js";
import { reviewCommentsOf } from "./reviews.js";
import { type Actor, isPull, openPullsOf, type Repo, tipOf } from "./state.js";
import type { World } from "./world.js";

/** Every record in a repository that holds a login. */
function* signedRecords(repo: Repo): Generator<{ login?: string } | undefined> {
  yield* repo.commitComments;
  yield* repo.deployments;
  for (const statuses of repo.statuses.values()) yield* statuses.map(({ by }) => by);
  for (const issue of repo.issues.values()) {
    const pull = isPull(issue) ? issue : undefined;
    for (const text of [issue, ...issue.comments, ...(pull ? [...pull.reviews, ...reviewCommentsOf(pull)] : [])])
      yield* ["by" in text ? text.by : text, ...text.reactions, ...(text.edits ?? [])];
    if (pull) yield* [pull.merge, ...pull.retargets, ...pull.dismissals, ...pull.threads.map((each) => each.resolved)];
  }
}

/** The account keeps its id, its roles and all it wrote. The old login is free for another account. No event is sent. */
export function renameAccount(world: World, from: string, to: string) {
  if (world.findAccount(to)) refuse(422, `The login ${to} is taken`);
  const account = found(world.findAccount(from));
  const old = account.login;
  world.accounts.delete(old.toLowerCase());
  world.accounts.set(to.toLowerCase(), { ...account, login: to });
  for (const [address, login] of world.emails) if (login === old) world.emails.set(address, to);
  const repos = [...world.repos.values()];
  for (const record of [...world.tokens.values(), ...repos.flatMap((repo) => [...signedRecords(repo)])])
    if (record?.login === old) record.login = to;
  for (const repo of repos) {
    const roles = Object.entries(repo.collaborators).map(([login, role]) => [login === old ? to : login, role]);
    repo.collaborators = Object.fromEntries(roles);
  }
}

export function setDefaultBranch(repo: Repo, by: Actor, branch: string) {
  const changes = { default_branch: { from: repo.defaultBranch } };
  repo.defaultBranch = branch;
  emit(repo, by, "repository", () => ({ action: "edited", changes }));
}

/** Pull requests into the branch and classic protection follow it. Pull requests from it close. Rulesets stay as written. */
export function renameBranch(repo: Repo, by: Actor, from: string, to: string) {
  const sha = found(tipOf(repo, from), "Branch not found");
  if (tipOf(repo, to)) refuse(422, "Validation Failed: New branch already exists");
  setRef(repo, by, `refs/heads/${to}`, sha);
  emit(repo, by, "create", () => ({ ref: to, ref_type: "branch", master_branch: repo.defaultBranch }));
  if (from === repo.defaultBranch) setDefaultBranch(repo, by, to);
  const classic = repo.classic.get(from);
  if (classic) repo.classic.set(to, classic).delete(from);
  for (const pull of openPullsOf(repo)) if (pull.baseRef === from) editPull(repo, by, pull, { base: to });
  setRef(repo, by, `refs/heads/${from}`);
  emit(repo, by, "delete", () => ({ ref: from, ref_type: "branch" }));
}
