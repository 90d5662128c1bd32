import picomatch from "picomatch";
import { contains } from "../git/history.js";
import { resultsOf } from "./checks.js";
import { refuse } from "./refusal.js";
import { hasRole } from "./roles.js";
import { type Actor, branchOf, type Json, type Repo, type RequiredCheck, type Role } from "./state.js";

const ROLE_IDS: Record<number, Role> = { 2: "maintain", 4: "write", 5: "admin" };

export function saveRuleset(repo: Repo, fields: Json, existing?: Json) {
  if (repo.rulesets.some((other) => other !== existing && other.name === fields.name))
    refuse(422, "Validation Failed: Name must be unique");
  const source = { source_type: "Repository", source: repo.fullName };
  const ruleset = existing ?? {
    id: repo.world.nextId(),
    ...source,
    target: "branch",
    enforcement: "active",
    bypass_actors: [],
    rules: [],
  };
  if (!existing) repo.rulesets.push(ruleset);
  return Object.assign(ruleset, fields);
}

export function rulesetsOn(repo: Repo, branch: string) {
  const matches = (pattern: string) =>
    pattern === "~ALL" ||
    (pattern === "~DEFAULT_BRANCH"
      ? branch === repo.defaultBranch
      : picomatch.isMatch(`refs/heads/${branch}`, pattern, { dot: true }));
  return repo.rulesets.filter(({ target, enforcement, conditions }) => {
    const { include = [], exclude = [] } = conditions?.ref_name ?? {};
    return target === "branch" && enforcement === "active" && include.some(matches) && !exclude.some(matches);
  });
}

export const isProtected = (repo: Repo, branch: string) =>
  repo.classic.has(branch) || rulesetsOn(repo, branch).length > 0;

function bypasses(repo: Repo, by: Actor, ruleset: Json, merging: boolean) {
  return ruleset.bypass_actors.some(({ actor_type, actor_id, bypass_mode }: Json) => {
    if (bypass_mode === "pull_request" && !merging) return false;
    if (actor_type === "Integration") return by.app?.id === actor_id;
    if (actor_type === "User") return repo.world.account(by.login).id === actor_id;
    const role = actor_type === "RepositoryRole" ? ROLE_IDS[actor_id] : actor_type === "OrganizationAdmin" && "admin";
    return role && hasRole(repo, by.login, role);
  });
}

/** The rules that bind this actor, with classic protection written as rules too. */
function rulesFor(repo: Repo, by: Actor, branch: string, merging: boolean): Json[] {
  const rules = rulesetsOn(repo, branch).flatMap((ruleset) =>
    bypasses(repo, by, ruleset, merging) ? [] : ruleset.rules,
  );
  const classic = repo.classic.get(branch);
  if (!classic) return rules;
  const exempt = !classic.enforceAdmins && hasRole(repo, by.login, "admin");
  return [
    ...rules,
    { type: "deletion" },
    { type: "non_fast_forward" },
    requiredChecksRule(exempt ? [] : classic.checks),
  ];
}

export const requiredChecksRule = (checks: RequiredCheck[]) => ({
  type: "required_status_checks",
  parameters: {
    strict_required_status_checks_policy: false,
    required_status_checks: checks.map(({ context, appId }) => ({ context, integration_id: appId })),
  },
});

function unmetChecks(repo: Repo, rules: Json[], sha: string) {
  const required = rules.flatMap((rule) => rule.parameters?.required_status_checks ?? []);
  return required.flatMap(({ context, integration_id }) => {
    const results = resultsOf(repo, sha, context, integration_id);
    const state = results.length === 0 ? "expected" : results.find((result) => result.state !== "success")?.state;
    return state ? [`Required status check "${context}" is ${state === "failure" ? "failing" : state}.`] : [];
  });
}

export function checkMerge(repo: Repo, by: Actor, branch: string, sha: string) {
  const rules = rulesFor(repo, by, branch, true);
  const reasons = unmetChecks(repo, rules, sha);
  if (rules.some((rule) => rule.type === "update")) reasons.push("Cannot update this protected ref.");
  if (reasons.length > 0) refuse(405, reasons.join(" "));
}

/** Refuses a direct write to a ref, or with no sha its deletion, as the branch's rules would. */
export function checkRefWrite(repo: Repo, by: Actor, ref: string, sha?: string) {
  const [branch, before] = [branchOf(ref), repo.refs.get(ref)];
  if (!branch) return;
  const rules = rulesFor(repo, by, branch, false);
  const broken: Record<string, () => unknown> = {
    creation: () => !before,
    deletion: () => !sha,
    update: () => before && sha,
    pull_request: () => before && sha,
    non_fast_forward: () => before && sha && !contains(repo.git, sha, before),
  };
  const reasons = rules.filter(({ type }) => broken[type]?.()).map(({ type }) => `The ${type} rule forbids this.`);
  const checked = rules.filter((rule) => before || !rule.parameters?.do_not_enforce_on_create);
  if (sha) reasons.push(...unmetChecks(repo, checked, sha));
  if (reasons.length > 0) refuse(422, `Repository rule violations found\n\n${reasons.join("\n")}`);
}
