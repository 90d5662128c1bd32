import { type Actor, type Comment, type Issue, isPull, type Reaction, type Repo } from "../model/state.js";
import { apiUrl, appJson, association, nodeId, userJson, webUrl } from "./accounts.js";

export const labelJson = (name: string) => ({ name, color: "ededed" });
export const issueUrl = (repo: Repo, issue: Issue) =>
  webUrl(repo, `/${isPull(issue) ? "pull" : "issues"}/${issue.number}`);

const authorJson = (repo: Repo, { login }: Actor) => ({
  user: userJson(repo.world, login),
  author_association: association(repo, login),
});
const viaApp = (repo: Repo, { app }: Actor) => ({ performed_via_github_app: app ? appJson(repo.world, app) : null });

/** The fields that an issue and a pull request have in common. */
export function threadJson(repo: Repo, issue: Issue) {
  const { id, number, title, body, state } = issue;
  const times = { created_at: issue.created, updated_at: issue.updated, closed_at: issue.closed ?? null };
  return {
    id,
    node_id: nodeId(isPull(issue) ? "PullRequest" : "Issue", id),
    number,
    title,
    body,
    state,
    ...times,
    ...authorJson(repo, issue.by),
    labels: issue.labels.map(labelJson),
    html_url: issueUrl(repo, issue),
  };
}

export function issueJson(repo: Repo, issue: Issue) {
  const pull = isPull(issue) && {
    draft: issue.draft,
    pull_request: {
      url: apiUrl(repo, `/pulls/${issue.number}`),
      html_url: issueUrl(repo, issue),
      merged_at: issue.merge ? issue.closed : null,
    },
  };
  const own = {
    url: apiUrl(repo, `/issues/${issue.number}`),
    comments: issue.comments.length,
    state_reason: issue.stateReason ?? null,
  };
  return { ...threadJson(repo, issue), ...own, ...viaApp(repo, issue.by), ...pull };
}

export function reactionCounts(reactions: Reaction[]) {
  const counts: Record<string, number> = { total_count: reactions.length };
  for (const { content } of reactions) counts[content] = (counts[content] ?? 0) + 1;
  return counts;
}

export function commentJson(repo: Repo, { id, issue, by, body, created, updated, reactions }: Comment) {
  const urls = {
    url: apiUrl(repo, `/issues/comments/${id}`),
    issue_url: apiUrl(repo, `/issues/${issue.number}`),
    html_url: `${issueUrl(repo, issue)}#issuecomment-${id}`,
  };
  return {
    id,
    body,
    created_at: created,
    updated_at: updated,
    reactions: reactionCounts(reactions),
    ...urls,
    ...authorJson(repo, by),
    ...viaApp(repo, by),
  };
}
