import type { Ruleset, Rulesets } from "../../ports/rulesets.js";
import type { Api } from "./api.js";
import { chargedAs } from "./client.js";

export function rulesetsOf(api: Api): Rulesets {
  return {
    list: () =>
      api.pages(
        "rulesets",
        (where) => api.rest.repos.getRepoRulesets({ ...where, includes_parents: false }),
        (page) => page.map(({ id, name }) => ({ id, name })),
      ),

    get: (id) => rulesetOf(api, id),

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
