import { type Change, changedFiles, changedPaths, patchOf } from "../git/diff.js";
import { diverge } from "../git/history.js";
import type { Commit, Identity } from "../git/object-store.js";
import { timestamp } from "../model/clock.js";
import { type Actor, NO_SHA, type Repo, tipOf } from "../model/state.js";
import { apiUrl, userJson, webUrl } from "./accounts.js";

const identityJson = ({ name, email, time }: Identity) => ({ name, email, date: timestamp(time) });
const messageOf = (commit: Commit) => commit.message.replace(/\n+$/, "");
const loginOf = (repo: Repo, { email }: Identity) => repo.world.emails.get(email.toLowerCase());

export function gitCommitJson(repo: Repo, commit: Commit) {
  const { sha, verified } = commit;
  return {
    sha,
    html_url: webUrl(repo, `/commit/${sha}`),
    message: messageOf(commit),
    author: identityJson(commit.author),
    committer: identityJson(commit.committer),
    tree: { sha: commit.tree },
    parents: commit.parents.map((parent) => ({ sha: parent })),
    verification: { verified, reason: verified ? "valid" : "unsigned" },
  };
}

export function commitJson(repo: Repo, commit: Commit) {
  const { sha, html_url, parents, ...inner } = gitCommitJson(repo, commit);
  const account = (identity: Identity) => {
    const login = loginOf(repo, identity);
    return login ? userJson(repo.world, login) : null;
  };
  return {
    sha,
    html_url,
    parents,
    commit: inner,
    author: account(commit.author),
    committer: account(commit.committer),
  };
}

export function simpleCommitJson(repo: Repo, sha: string) {
  const commit = repo.git.commit(sha);
  const who = (identity: Identity) => ({
    name: identity.name,
    email: identity.email,
    username: loginOf(repo, identity),
  });
  const people = { author: who(commit.author), committer: who(commit.committer) };
  return {
    id: sha,
    tree_id: commit.tree,
    message: messageOf(commit),
    timestamp: timestamp(commit.committer.time),
    ...people,
  };
}

export function filesBetween({ git }: Repo, from: string | undefined, to: string) {
  return changedFiles(git, from && git.commit(from).tree, git.commit(to).tree);
}

export function fileJson(repo: Repo, change: Change) {
  const { path, before, after, from } = change;
  const status = from ? "renamed" : !before ? "added" : !after ? "removed" : "modified";
  const patch = patchOf(repo.git, change);
  return {
    sha: (after ?? before)?.sha,
    filename: path,
    previous_filename: from,
    status,
    changes: patch.additions + patch.deletions,
    ...patch,
  };
}

function pushedCommitJson(repo: Repo, { sha, tree, parents: [parent] }: Commit) {
  const paths: Record<"added" | "removed" | "modified", string[]> = { added: [], removed: [], modified: [] };
  for (const { path, before, after } of changedPaths(repo.git, parent && repo.git.commit(parent).tree, tree))
    paths[!before ? "added" : !after ? "removed" : "modified"].push(path);
  return { ...simpleCommitJson(repo, sha), distinct: true, url: webUrl(repo, `/commit/${sha}`), ...paths };
}

export function pushJson(repo: Repo, by: Actor, ref: string, before?: string, after?: string) {
  const since = before ?? (ref === `refs/heads/${repo.defaultBranch}` ? undefined : tipOf(repo, repo.defaultBranch));
  const { ahead, behind } = after ? diverge(repo.git, since, after) : { ahead: [], behind: 0 };
  return {
    ref,
    before: before ?? NO_SHA,
    after: after ?? NO_SHA,
    created: !before,
    deleted: !after,
    forced: before !== undefined && behind > 0,
    compare: webUrl(repo, `/compare/${before ?? NO_SHA}...${after ?? NO_SHA}`),
    pusher: { name: by.login },
    commits: ahead.slice(-2048).map((commit) => pushedCommitJson(repo, commit)),
    head_commit: after ? pushedCommitJson(repo, repo.git.commit(after)) : null,
  };
}

export const refJson = (repo: Repo, ref: string) => ({
  ref,
  url: apiUrl(repo, `/git/${encodeURI(ref)}`),
  object: { type: "commit", sha: repo.refs.get(ref) },
});
