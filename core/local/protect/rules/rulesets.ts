import type { BypassActor, RequiredCheck, Rule } from "../../../ports/rulesets.js";
import { isGateName } from "../../../verdict/verdict.js";

export const GATES_RULESET = "Teamgate gates";
export const LEDGER_RULESET = "Teamgate ledger";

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
