import { contains, diverge } from "../git/history.js";
import type { Commit } from "../git/object-store.js";
import { type Request, route } from "../http/route.js";
import { checkComment } from "../model/issues.js";
import { isProtected } from "../model/protection.js";
import { found, refuse } from "../model/refusal.js";
import { branchesOf, pullsOf, type Repo, resolve, tipOf } from "../model/state.js";
import { userJson, webUrl } from "../payloads/accounts.js";
import { commitJson, fileJson, filesBetween } from "../payloads/commits.js";
import { pullJson } from "../payloads/pulls.js";

export const commitNamed = (repo: Repo, ref: string) =>
  resolve(repo, ref) ?? refuse(422, `No commit found for SHA: ${ref}`);

const branchJson = (repo: Repo, { name, sha }: { name: string; sha: string }) => ({
  name,
  commit: { sha },
  protected: isProtected(repo, name),
});

function commentJson(repo: Repo, { id, sha, login, body, created }: Repo["commitComments"][number]) {
  const html_url = webUrl(repo, `/commit/${sha}#commitcomment-${id}`);
  return {
    id,
    body,
    html_url,
    commit_id: sha,
    user: userJson(repo.world, login),
    created_at: created,
    updated_at: created,
  };
}

function compare({ world, repo, params, query, page }: Request) {
  const end = (name = "") => {
    const [ref = "", owner] = name.split(":").reverse();
    return found(resolve(owner ? found(world.findRepo(`${owner}/${repo.name}`)) : repo, ref));
  };
  const names = params.basehead.split("...");
  const [base, head] = [end(names[0]), end(names[1])];
  const { ahead, behind, mergeBase } = diverge(repo.git, base, head);
  const fork = found(mergeBase, `No common ancestor between ${names[0]} and ${names[1]}.`);
  const commits = query.page || query.per_page ? page(ahead) : ahead.slice(-250);
  return {
    status: ahead.length > 0 ? (behind > 0 ? "diverged" : "ahead") : behind > 0 ? "behind" : "identical",
    ahead_by: ahead.length,
    behind_by: behind,
    total_commits: ahead.length,
    html_url: webUrl(repo, `/compare/${base}...${head}`),
    base_commit: commitJson(repo, repo.git.commit(base)),
    merge_base_commit: commitJson(repo, repo.git.commit(fork)),
    commits: commits.map((commit) => commitJson(repo, commit)),
    files:
      Number(query.page) > 1
        ? undefined
        : filesBetween(repo, fork, head)
            .slice(0, 300)
            .map((change) => fileJson(repo, change)),
  };
}

function listCommits({ repo, query: { sha = "HEAD", path, since, until }, page }: Request) {
  const { git } = repo;
  const at = (commit: string) => git.entry(git.commit(commit).tree, path)?.sha;
  const touches = (commit: Commit) =>
    commit.parents.length > 0 ? commit.parents.every((parent) => at(parent) !== at(commit.sha)) : at(commit.sha);
  const inTime = ({ committer: { time } }: Commit) =>
    !(time * 1000 < Date.parse(since) || time * 1000 > Date.parse(until));
  const commits = diverge(git, undefined, found(resolve(repo, sha))).ahead.filter(
    (commit) => inTime(commit) && (!path || touches(commit)),
  );
  return page(commits.reverse()).map((commit) => commitJson(repo, commit));
}

/** The merged pull request that brought the commit in and, until it is on the default branch, the open ones that hold it. */
export function pullsWith(repo: Repo, sha: string) {
  const landed = contains(repo.git, tipOf(repo, repo.defaultBranch) ?? sha, sha);
  return pullsOf(repo).filter((pull) => {
    if (!pull.linked) return false;
    if (!pull.merge && (landed || pull.state === "closed")) return false;
    return (
      [pull.headSha, pull.merge?.sha].some((tip) => tip && contains(repo.git, tip, sha)) &&
      !contains(repo.git, pull.baseSha, sha)
    );
  });
}

export const commitRoutes = [
  route("GET ~/compare/{basehead}", "contents:read", compare),
  route("GET ~/commits", "contents:read", listCommits),
  route("GET ~/commits/{ref}", "contents:read", ({ repo, params, accept }) => {
    const commit = repo.git.commit(commitNamed(repo, params.ref));
    if (accept.includes(".sha")) return Buffer.from(commit.sha);
    const files = filesBetween(repo, commit.parents[0], commit.sha).slice(0, 300);
    return { ...commitJson(repo, commit), files: files.map((change) => fileJson(repo, change)) };
  }),
  route("GET ~/commits/{commit_sha}/pulls", "pull_requests:read", ({ repo, params, page }) =>
    page(pullsWith(repo, commitNamed(repo, params.commit_sha))).map((pull) => pullJson(repo, pull)),
  ),
  route("GET ~/commits/{commit_sha}/branches-where-head", "contents:read", ({ repo, params }) => {
    const sha = commitNamed(repo, params.commit_sha);
    return branchesOf(repo)
      .filter((branch) => branch.sha === sha)
      .map((branch) => branchJson(repo, branch));
  }),
  route("GET ~/branches", "contents:read", ({ repo, query, page }) => {
    const branches = branchesOf(repo).filter(
      ({ name }) => !query.protected || `${isProtected(repo, name)}` === query.protected,
    );
    return page(branches).map((branch) => branchJson(repo, branch));
  }),
  route("GET ~/commits/{commit_sha}/comments", "metadata:read", ({ repo, params, page }) =>
    page(repo.commitComments.filter(({ sha }) => sha === params.commit_sha)).map((comment) =>
      commentJson(repo, comment),
    ),
  ),
  route("POST ~/commits/{commit_sha}/comments", "contents:read", ({ world, repo, by, params, body: { body } }) => {
    if (!repo.hasCommitComments) refuse(403, "Resource not accessible by integration");
    checkComment(body);
    const comment = {
      id: world.nextId(),
      sha: commitNamed(repo, params.commit_sha),
      login: by.login,
      body,
      created: world.clock.iso(),
    };
    repo.commitComments.push(comment);
    return commentJson(repo, comment);
  }),
];
