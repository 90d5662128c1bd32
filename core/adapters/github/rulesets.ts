import type { Rulesets } from "../../ports/rulesets.js";
import type { Api } from "./api.js";
import { chargedAs } from "./client.js";

export function rulesetsOf(api: Api): Rulesets {
  const { repos } = api.rest;
  return {
    list: () =>
      api.pages("rulesets", repos.getRepoRulesets, { includes_parents: false }, (page) =>
        page.map(({ id, name }) => ({ id, name })),
      ),

    get: (id) =>
      api.fresh("ruleset", repos.getRepoRuleset, { ruleset_id: id }, (ruleset) => ({
        id,
        name: ruleset.name,
        isActive: ruleset.enforcement === "active",
        include: ruleset.conditions?.ref_name?.include ?? [],
        exclude: ruleset.conditions?.ref_name?.exclude ?? [],
        rules: ruleset.rules ?? [],
        bypass: ruleset.bypass_actors ?? null,
      })),

    save: async ({ id, name, isActive, include, exclude, rules, bypass }) => {
      // By route, as the typed methods take only the rules that existed when Octokit was released.
      const route: string = id
        ? "PUT /repos/{owner}/{repo}/rulesets/{ruleset_id}"
        : "POST /repos/{owner}/{repo}/rulesets";
      await api.client.request(route, {
        ...api.where,
        ...chargedAs("block"),
        ...(id && { ruleset_id: id }),
        name,
        target: "branch",
        enforcement: isActive ? "active" : "disabled",
        conditions: { ref_name: { include, exclude } },
        rules,
        ...(bypass && { bypass_actors: bypass }),
      });
    },
  };
}
