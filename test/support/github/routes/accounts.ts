import { route } from "../http/route.js";
import { timestamp } from "../model/clock.js";
import { found, refuse } from "../model/refusal.js";
import { hasRole, roleOf } from "../model/roles.js";
import { ACTIONS, type App, bot, type Installation, type Repo } from "../model/state.js";
import type { World } from "../model/world.js";
import { appJson, installationJson, repoJson, userJson } from "../payloads/accounts.js";

const LEGACY_ROLES: Record<string, string> = { maintain: "write", triage: "read" };

const installationOf = (world: World, id: string) =>
  found([...world.installations.values()].find((each) => each.id === Number(id)));

export function installationToken(world: World, { id, repos }: Installation) {
  return world.issueToken("ghs", {
    ...bot(world.app),
    permissions: world.app.permissions,
    repos,
    budget: `installation ${id}`,
  });
}

const publicAppJson = (world: World, app: App) => ({ ...appJson(world, app), ...app });

function abilities(repo: Repo, login: string) {
  const can = (role: Parameters<typeof hasRole>[2]) => hasRole(repo, login, role);
  return {
    admin: can("admin"),
    maintain: can("maintain"),
    push: can("write"),
    triage: can("triage"),
    pull: can("read"),
  };
}

export const accountRoutes = [
  route("GET /app", "jwt", ({ world }) => publicAppJson(world, world.app)),
  route("GET /app/installations", "jwt", ({ world, page }) =>
    page([...world.installations.values()]).map((each) => installationJson(world, each)),
  ),
  route("GET /app/installations/{installation_id}", "jwt", ({ world, params }) =>
    installationJson(world, installationOf(world, params.installation_id)),
  ),
  route("POST /app/installations/{installation_id}/access_tokens", "jwt", ({ world, params }) => ({
    token: installationToken(world, installationOf(world, params.installation_id)),
    expires_at: timestamp(world.clock.seconds() + 3600),
    permissions: world.app.permissions,
    repository_selection: "selected",
  })),
  route("GET ~/installation", "jwt", ({ world, repo }) => installationJson(world, found(repo?.installation))),
  route("GET /apps/{app_slug}", "none", ({ world, params }) =>
    publicAppJson(world, found([world.app, ACTIONS].find((app) => app.slug === params.app_slug))),
  ),
  route("GET /installation/repositories", "none", ({ by, page }) => {
    const repos = [...(by.repos ?? refuse(403, "You must authenticate with an installation access token"))];
    return { total_count: repos.length, repositories: page(repos).map(repoJson) };
  }),
  route("GET /orgs/{org}/installations", "organization_administration:read", ({ world, by, params }) => {
    // The fake has no organization roles: an admin of any of its repositories counts as an owner.
    const owns = [...world.repos.values()].some(
      (repo) => repo.owner === params.org && hasRole(repo, by.login, "admin"),
    );
    if (!owns && !by.permissions?.organization_administration)
      refuse(by.app ? 403 : 404, by.app ? "Resource not accessible by integration" : "Not Found");
    const installation = world.installations.get(params.org);
    return {
      total_count: installation ? 1 : 0,
      installations: installation ? [installationJson(world, installation)] : [],
    };
  }),
  route("GET /user", "none", ({ world, by }) => {
    if (by.app) refuse(403, "Resource not accessible by integration");
    return userJson(world, by.login || refuse(401, "Requires authentication"));
  }),
  route("GET /users/{username}", "none", ({ world, params }) =>
    userJson(world, found(world.findAccount(params.username)).login),
  ),
  route("GET /rate_limit", "none", ({ by }) => ({ rate: by.rates?.core, resources: by.rates })),
  route("GET ~", "metadata:read", ({ repo, by }) => ({
    ...{ allow_merge_commit: true, allow_squash_merge: true, allow_rebase_merge: true },
    ...{ squash_merge_commit_title: "COMMIT_OR_PR_TITLE", squash_merge_commit_message: "COMMIT_MESSAGES" },
    ...repoJson(repo),
    permissions: by.kind === "user" ? abilities(repo, by.login) : undefined,
  })),
  route(
    "GET ~/collaborators/{username}/permission",
    "metadata:read",
    ({ world, repo, params }) => {
      const { login } = found(world.findAccount(params.username), `${params.username} is not a user`);
      const role = roleOf(repo, login);
      const user = { ...userJson(world, login), role_name: role, permissions: abilities(repo, login) };
      return { permission: LEGACY_ROLES[role] ?? role, role_name: role, user };
    },
    "write",
  ),
];
