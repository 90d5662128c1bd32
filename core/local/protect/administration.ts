import type { Api } from "../../adapters/github/api.js";
import { orElse } from "../../adapters/github/client.js";
import { rulesetsOf } from "../../adapters/github/rulesets.js";
import { groupBy } from "../../base/lists.js";
import { branchOfRuleset } from "../../gates/red-marker/rules/freeze-ruleset.js";
import type { Rule, Ruleset, Rulesets } from "../../ports/rulesets.js";
import type { BranchRuleset, Protection } from "./rules/rulesets.js";

/** An App, with its permissions and webhook events. */
export interface App {
  id: number;
  slug: string;
  permissions: Readonly<Record<string, unknown>>;
  events: readonly string[];
}

/** Null if GitHub answers 403 or 404. */
export function ifVisible<T>(call: Promise<T>): Promise<T | null> {
  return orElse([403, 404], null, call);
}

/** Reads and edits a repository's GitHub settings. Null means that the token cannot see the value. */
export class Administration {
  readonly rulesets: Rulesets;

  constructor(private readonly api: Api) {
    this.rulesets = rulesetsOf(api);
  }

  /** The repository's own ruleset of this name, if it has one. */
  async rulesetNamed(name: string): Promise<Ruleset | undefined> {
    const found = (await this.rulesets.list()).find((ruleset) => ruleset.name.toLowerCase() === name.toLowerCase());
    return found && this.rulesets.get(found.id);
  }

  /** The rulesets of `red-freeze: ruleset`, by branch. */
  async freezeRulesets(): Promise<Map<string, Ruleset>> {
    const found = new Map<string, Ruleset>();
    for (const { id, name } of await this.rulesets.list()) {
      const branch = branchOfRuleset(name);
      if (branch !== null) found.set(branch, await this.rulesets.get(id));
    }
    return found;
  }

  async deleteRuleset(ruleset: Ruleset | undefined): Promise<void> {
    if (ruleset?.id) await this.api.rest.repos.deleteRepoRuleset({ ...this.api.where, ruleset_id: ruleset.id });
  }

  /** The active rulesets on a branch, which need not exist. The organization's are among them. */
  async rulesetsOn(branch: string): Promise<BranchRuleset[] | null> {
    const listing = this.api.pages(
      "rules with sources",
      this.api.rest.repos.getBranchRules,
      { branch },
      (page): (Rule & { ruleset_id?: number })[] => page,
    );
    const listed = await ifVisible(listing);
    if (!listed) return null;
    const found = [...groupBy(listed, ({ ruleset_id }) => ruleset_id)].map(async ([id, rules]) => {
      const ruleset = id ? await ifVisible(this.rulesets.get(id)) : null;
      return { name: ruleset?.name ?? `${id}`, rules, bypass: ruleset?.bypass ?? null };
    });
    return Promise.all(found);
  }

  async protectionOf(branch: string): Promise<Protection> {
    const rulesets = await this.rulesetsOn(branch);
    const found = await ifVisible(this.api.rest.repos.getBranch({ ...this.api.where, branch }));
    if (!found) return { branch, rulesets, classic: null };
    const {
      contexts = [],
      checks = [],
      enforcement_level: level,
    } = found.data.protection?.required_status_checks ?? {};
    const required = (level === "off" ? [] : contexts).map((context) => {
      const appId = checks.find((check) => check.context === context)?.app_id ?? -1;
      return appId > 0 ? { context, integration_id: appId } : { context };
    });
    return { branch, rulesets, classic: { checks: required, enforceAdmins: level ? level === "everyone" : null } };
  }

  /** An App, with the permissions and events that it requests. */
  async app(slug: string): Promise<App | null> {
    const data = (await ifVisible(this.api.rest.apps.getBySlug({ app_slug: slug })))?.data;
    return data ? { id: data.id, slug, permissions: data.permissions, events: data.events } : null;
  }

  /** The Apps installed in the organization and not suspended, with what each was granted. */
  async installations(): Promise<App[] | null> {
    const listing = this.api.pages(
      "installations",
      ({ owner, repo: _, ...paging }) => this.api.rest.orgs.listAppInstallations({ ...paging, org: owner }),
      {},
      (page) => page.installations,
    );
    const active = (await ifVisible(listing))?.filter(({ suspended_at }) => !suspended_at);
    return active?.map((one) => ({ ...one, id: one.app_id, slug: one.app_slug })) ?? null;
  }
}
