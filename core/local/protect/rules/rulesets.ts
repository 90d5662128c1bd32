import type { BypassActor, RequiredCheck, Rule, Ruleset } from "../../../ports/rulesets.js";
import { isGateName } from "../../../verdict/verdict.js";

export const GATES_RULESET = "Teamgate gates";
export const LEDGER_RULESET = "Teamgate ledger";

export const UNKNOWN_POSTER = "Teamgate cannot tell whether the App or the Action runs the gates here";
export const NAME_THE_POSTER = "for the App, pass --app with its App ID; for the Action, pass --action";
export const INSTALL_IT = "install or unsuspend it from its page on GitHub";
export const GRANT_ADMINISTRATION =
  "add Administration: read and write on the App's settings page, then accept the request on its installation's page";

/** An active ruleset, with only the rules that it puts on one branch. */
export type BranchRuleset = Pick<Ruleset, "name" | "rules" | "bypass">;

/** What protects a branch. Null stands for what the token cannot see. */
export interface Protection {
  branch: string;
  rulesets: BranchRuleset[] | null;
  classic: { checks: RequiredCheck[]; enforceAdmins: boolean | null } | null;
}

/** Who posts the gates: the App, or GitHub Actions. */
export interface Poster {
  kind: "app" | "action";
  id: number;
  slug: string | null;
}

export const LEDGER_LOCKS: Record<string, string> = {
  deletion: "deletion",
  non_fast_forward: "force-pushes",
  creation: "creation",
  update: "pushes",
};

/** All workflows share one identity, so with the Action a rule cannot allow only Teamgate to push. */
export function locksFor(kind: Poster["kind"]): string[] {
  return Object.keys(LEDGER_LOCKS).slice(0, kind === "app" ? 4 : 2);
}

export function nameOfPoster({ kind, id, slug }: Poster): string {
  return kind === "action" ? "GitHub Actions" : `the App ${slug ? `${slug} (${id})` : id}`;
}

export function notInstalled(poster: Poster): string {
  return `${nameOfPoster(poster)} is not installed in the organization, or is suspended`;
}

export function mayPush(bypass: readonly BypassActor[], { id }: Poster): boolean {
  return bypass.some((actor) => isApp(actor, id) && actor.bypass_mode !== "pull_request");
}

export function checksIn(rules: readonly Rule[]): RequiredCheck[] {
  return rules.flatMap(({ parameters }) => parameters?.required_status_checks ?? []);
}

/** The App id that the gates are required from. Null if there is none, or more than one. */
export function pinnedId(checks: readonly RequiredCheck[]): number | null {
  const ids = new Set(checks.flatMap((check) => (isGateName(check.context) && check.integration_id) || []));
  return ids.size === 1 ? ([...ids][0] ?? null) : null;
}

export function isApp({ actor_type, actor_id }: BypassActor, id: number | null): boolean {
  return actor_type === "Integration" && actor_id === id;
}
