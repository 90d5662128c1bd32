import type { Api } from "../../adapters/github/api.js";
import { orElse } from "../../adapters/github/client.js";
import { rulesetsOf } from "../../adapters/github/rulesets.js";
import type { Rule } from "../../ports/rulesets.js";
import type { BranchRuleset } from "../doctor/rules/protection.js";
import type { Administration } from "./ports.js";

/** Null if GitHub answers 403 or 404. */
export function ifVisible<T>(call: Promise<T>): Promise<T | null> {
  return orElse([403, 404], null, call);
}

export function administrationOf(api: Api): Administration {
  const { apps, orgs, repos } = api.rest;
  const rulesets = rulesetsOf(api);
  return {
    rulesetNamed: async (name) => {
      const found = (await rulesets.list()).find((ruleset) => ruleset.name.toLowerCase() === name.toLowerCase());
      return found && rulesets.get(found.id);
    },

    rulesets,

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
          {},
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

async function rulesetsOn(api: Api, branch: string): Promise<BranchRuleset[]> {
  const rules = await api.pages(
    "rules with sources",
    api.rest.repos.getBranchRules,
    { branch },
    (page): (Rule & { ruleset_id?: number })[] => page,
  );
  return Promise.all(
    [...new Set(rules.map(({ ruleset_id }) => ruleset_id))].map(async (id) => {
      const ruleset = id ? await ifVisible(rulesetsOf(api).get(id)) : null;
      const own = rules.filter(({ ruleset_id }) => ruleset_id === id);
      return { name: ruleset?.name ?? `${id}`, rules: own, bypass: ruleset?.bypass ?? null };
    }),
  );
}
