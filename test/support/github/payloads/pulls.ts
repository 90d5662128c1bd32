import { diverge } from "../git/history.js";
import { type Pull, type Repo, tipOf } from "../model/state.js";
import { apiUrl, repoJson, userJson } from "./accounts.js";
import { filesBetween } from "./commits.js";
import { threadJson } from "./issues.js";

function endJson(repo: Repo, ref: string, sha: string) {
  const json = repoJson(repo);
  return { ref, sha, label: `${repo.owner}:${ref}`, repo: json, user: json.owner };
}

export function pullJson(repo: Repo, pull: Pull) {
  return {
    ...threadJson(repo, pull),
    url: apiUrl(repo, `/pulls/${pull.number}`),
    head: endJson(pull.headRepo, pull.headRef, pull.headSha),
    base: endJson(repo, pull.baseRef, pull.baseSha),
    draft: pull.draft,
    auto_merge: pull.autoMerge ? { enabled_by: userJson(repo.world, pull.by.login), merge_method: "merge" } : null,
    stack: pull.stackBase ? { base: { ref: pull.stackBase, sha: tipOf(repo, pull.stackBase) } } : undefined,
    merged_at: pull.merge ? pull.closed : null,
    merge_commit_sha: pull.merge?.sha ?? null,
  };
}

export function contentsOf(repo: Repo, pull: Pull) {
  const { ahead, mergeBase } = diverge(repo.git, pull.baseSha, pull.headSha);
  return { commits: ahead, files: filesBetween(repo, mergeBase, pull.headSha) };
}

/** With the fields that lists leave out. */
export function pullDetailJson(repo: Repo, pull: Pull) {
  const { commits, files } = contentsOf(repo, pull);
  const counts = {
    commits: commits.length,
    changed_files: files.length,
    comments: pull.comments.length,
    review_comments: pull.threads.flatMap(({ comments }) => comments).length,
  };
  const merged_by = pull.merge ? userJson(repo.world, pull.merge.login) : null;
  return {
    ...pullJson(repo, pull),
    ...counts,
    merged: pull.merge !== undefined,
    merged_by,
    mergeable: null,
    mergeable_state: "unknown",
  };
}
