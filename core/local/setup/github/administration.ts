import type { Api } from "../../../adapters/github/api.js";
import { orElse } from "../../../adapters/github/client.js";
import type { BranchRuleset } from "../rules/diagnose-protection.js";
import type { Rule, Ruleset } from "../rules/rulesets.js";
import type { Administration } from "./ports.js";

/** Null if GitHub answers 403 or 404. */
export function ifVisible<T>(call: Promise<T>): Promise<T | null> {
  return orElse([403, 404], null, call);
}

export function administrationOf(api: Api): Administration {
  const { apps, orgs, repos } = api.rest;
  return {
    rulesetNamed: async (name) => {
      const all = await api.pages(
        "rulesets",
        (where) => repos.getRepoRulesets({ ...where, includes_parents: false }),
        (page) => page.map(({ id, name }) => ({ id, name })),
      );
      const found = all.find((ruleset) => ruleset.name.toLowerCase() === name.toLowerCase());
      return found && rulesetOf(api, found.id);
    },

    saveRuleset: async ({ id, name, isActive, include, exclude, rules, bypass }) => {
      // By route, as the typed methods take only the rules that existed when Octokit was released.
      const route: string = id
        ? "PUT /repos/{owner}/{repo}/rulesets/{ruleset_id}"
        : "POST /repos/{owner}/{repo}/rulesets";
      await api.client.request(route, {
        ...api.where,
        ...(id && { ruleset_id: id }),
        name,
        target: "branch",
        enforcement: isActive ? "active" : "disabled",
        conditions: { ref_name: { include, exclude } },
        rules,
        ...(bypass && { bypass_actors: bypass }),
      });
    },

    deleteRuleset: async ({ id }) => {
      if (id) await repos.deleteRepoRuleset({ ...api.where, ruleset_id: id });
    },

    rulesetsOn: (branch) => ifVisible(rulesetsOn(api, branch)),

    classicOn: async (branch) => {
      const data = (await ifVisible(repos.getBranch({ ...api.where, branch })))?.data;
      if (!data) return null;
      const { contexts = [], checks = [], enforcement_level: level } = data.protection?.required_status_checks ?? {};
      const pinned = (context: string): number => checks.find((check) => check.context === context)?.app_id ?? -1;
      return {
        checks: (level === "off" ? [] : contexts).map((context) => ({
          context,
          ...(pinned(context) > 0 && { integration_id: pinned(context) }),
        })),
        enforceAdmins: level ? level === "everyone" : null,
      };
    },

    app: async (slug) => {
      const data = (await ifVisible(apps.getBySlug({ app_slug: slug })))?.data;
      return data ? { id: data.id, slug, permissions: data.permissions, events: data.events } : null;
    },

    installations: () =>
      ifVisible(
        api.pages(
          "installations",
          ({ owner, repo: _, ...paging }) => orgs.listAppInstallations({ ...paging, org: owner }),
          (page) =>
            page.installations
              .filter(({ suspended_at }) => !suspended_at)
              .map(({ app_id: id, app_slug: slug, permissions, events }) => ({
                id,
                slug,
                permissions,
                events,
              })),
        ),
      ),

    squash: async () => {
      const { data } = await repos.get(api.where);
      return data.allow_squash_merge === false ? "off" : (data.squash_merge_commit_message ?? null);
    },
  };
}

function rulesetOf(api: Api, id: number): Promise<Ruleset> {
  return api.fresh(
    `ruleset ${id}`,
    (where) => api.rest.repos.getRepoRuleset({ ...where, ruleset_id: id }),
    ({ name, enforcement, conditions, rules = [], bypass_actors }) => ({
      id,
      name,
      isActive: enforcement === "active",
      include: conditions?.ref_name?.include ?? [],
      exclude: conditions?.ref_name?.exclude ?? [],
      rules,
      bypass: bypass_actors ?? null,
    }),
  );
}

async function rulesetsOn(api: Api, branch: string): Promise<BranchRuleset[]> {
  const rules = await api.pages(
    `rules with sources ${branch}`,
    (where) => api.rest.repos.getBranchRules({ ...where, branch }),
    (page): (Rule & { ruleset_id?: number })[] => page,
  );
  return Promise.all(
    [...new Set(rules.map(({ ruleset_id }) => ruleset_id))].map(async (id) => {
      const ruleset = id ? await ifVisible(rulesetOf(api, id)) : null;
      const own = rules.filter(({ ruleset_id }) => ruleset_id === id);
      return { name: ruleset?.name ?? `${id}`, rules: own, bypass: ruleset?.bypass ?? null };
    }),
  );
}
