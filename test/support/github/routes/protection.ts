import { type Request, route } from "../http/route.js";
import { isProtected, rulesetsOn, saveRuleset } from "../model/protection.js";
import { found } from "../model/refusal.js";
import { hasRole } from "../model/roles.js";
import { type Json, type RequiredCheck, tipOf } from "../model/state.js";
import { commitJson } from "../payloads/commits.js";

const rulesetIn = ({ repo, params }: Request) =>
  found(repo.rulesets.find((each) => each.id === Number(params.ruleset_id)));

const checksJson = (checks: RequiredCheck[]) => ({
  contexts: checks.map(({ context }) => context),
  checks: checks.map(({ context, appId }) => ({ context, app_id: appId ?? null })),
});

export const protectionRoutes = [
  route("GET ~/branches/{branch}", "contents:read", ({ repo, params: { branch } }) => {
    const commit = commitJson(repo, repo.git.commit(found(tipOf(repo, branch), "Branch not found")));
    const classic = repo.classic.get(branch);
    const enforcement_level = !classic ? "off" : classic.enforceAdmins ? "everyone" : "non_admins";
    const protection = {
      enabled: classic !== undefined,
      required_status_checks: { enforcement_level, ...checksJson(classic?.checks ?? []) },
    };
    return { name: branch, commit, protected: isProtected(repo, branch), protection };
  }),
  route("GET ~/branches/{branch}/protection", "administration:read", ({ repo, params }) => {
    const { checks, enforceAdmins } = found(repo.classic.get(params.branch), "Branch not protected");
    const locks = { allow_force_pushes: { enabled: false }, allow_deletions: { enabled: false } };
    return {
      required_status_checks: { strict: false, ...checksJson(checks) },
      enforce_admins: { enabled: enforceAdmins },
      ...locks,
    };
  }),
  route("GET ~/rules/branches/{branch}", "metadata:read", ({ repo, params, page }) =>
    page(
      rulesetsOn(repo, params.branch).flatMap(({ id, source, source_type, rules }) =>
        rules.map((rule: Json) => ({
          ...rule,
          ruleset_id: id,
          ruleset_source: source,
          ruleset_source_type: source_type,
        })),
      ),
    ),
  ),
  route("GET ~/rulesets", "metadata:read", ({ repo, page }) =>
    page(repo.rulesets).map(({ rules, conditions, bypass_actors, ...summary }) => summary),
  ),
  route("GET ~/rulesets/{ruleset_id}", "metadata:read", (request) => {
    // Only those who could change a ruleset are shown who may bypass it.
    const { repo, by } = request;
    const mayEdit = by.permissions ? by.permissions.administration === "write" : hasRole(repo, by.login, "admin");
    return { ...rulesetIn(request), ...(!mayEdit && { bypass_actors: undefined }) };
  }),
  route("POST ~/rulesets", "administration:write", ({ repo, body }) => saveRuleset(repo, body)),
  route("PUT ~/rulesets/{ruleset_id}", "administration:write", (r) => saveRuleset(r.repo, r.body, rulesetIn(r))),
  route("DELETE ~/rulesets/{ruleset_id}", "administration:write", (r) => {
    r.repo.rulesets.splice(r.repo.rulesets.indexOf(rulesetIn(r)), 1);
  }),
];
