import { timestamp } from "../model/clock.js";
import { hasRole } from "../model/roles.js";
import type { App, Installation, Repo } from "../model/state.js";
import type { World } from "../model/world.js";

export const COPILOT_REVIEWER = "copilot-pull-request-reviewer[bot]";

/** The id that GraphQL knows an object by. */
export const nodeId = (type: string, id: number) => `${type}_${id}`;
export const webUrl = (repo: Repo, path = "") => `${repo.world.webUrl}/${repo.fullName}${path}`;
export const apiUrl = (repo: Repo, path = "") => `${repo.world.url}/repos/${repo.fullName}${path}`;
export const association = (repo: Repo, login: string) => (hasRole(repo, login, "triage") ? "COLLABORATOR" : "NONE");

export function userJson(world: World, login: string, type = login.endsWith("[bot]") ? "Bot" : "User") {
  return { ...world.account(login), type, html_url: `${world.webUrl}/${encodeURIComponent(login)}` };
}

export function repoJson(repo: Repo) {
  return {
    id: repo.id,
    node_id: nodeId("Repository", repo.id),
    name: repo.name,
    full_name: repo.fullName,
    owner: userJson(repo.world, repo.owner, repo.parent ? "User" : "Organization"),
    private: repo.private,
    visibility: repo.private ? "private" : "public",
    fork: repo.parent !== undefined,
    has_issues: repo.hasIssues,
    default_branch: repo.defaultBranch,
    pushed_at: timestamp(repo.pushed),
    html_url: webUrl(repo),
    url: apiUrl(repo),
    ...repo.settings,
  };
}

export function appJson(world: World, { id, slug }: App) {
  const owner = userJson(world, `${slug}-owner`, "Organization");
  const permissions = id === world.app.id ? world.app.permissions : {};
  return { id, slug, name: slug, owner, permissions, html_url: `${world.webUrl}/apps/${slug}` };
}

export function installationJson(world: World, { id, account }: Installation) {
  const { id: app_id, slug: app_slug, permissions, events } = world.app;
  const target = {
    account: { ...userJson(world, account, "Organization"), name: account },
    target_id: world.account(account).id,
    target_type: "Organization",
  };
  return { id, app_id, app_slug, permissions, events, repository_selection: "selected", ...target };
}
