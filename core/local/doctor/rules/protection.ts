import { SETTINGS_PATH } from "../../../policy/policy.js";
import type { BypassActor, RequiredCheck } from "../../../ports/rulesets.js";
import { checkName, GATES, type Gate, isGateName } from "../../../verdict/verdict.js";
import { checksIn, nameOfPoster, type Poster, type Protection } from "../../protect/rules/rulesets.js";
import { AS_ADMIN, type Diagnosis, hidden, orFine, problem } from "./diagnosis.js";

export const NO_BRANCH = problem(
  "gate-required",
  "no branch matches the setting integration",
  `correct that setting in ${SETTINGS_PATH}`,
);

const ROLES: Record<number, string> = { 2: "maintain", 4: "write", 5: "admin" };

export function requiredOn({ rulesets, classic }: Protection): RequiredCheck[] {
  return [...checksIn(rulesets?.flatMap(({ rules }) => rules) ?? []), ...(classic?.checks ?? [])];
}

/** `gates` are those that are enforced. An observed one is not meant to be required yet. */
export function diagnoseGates(protection: Protection, poster: Poster | null, gates: readonly Gate[]): Diagnosis[] {
  if (gates.length === 0) return [];
  const { branch, rulesets, classic } = protection;
  const found = gates.flatMap((gate) => {
    const name = checkName(gate);
    const checks = requiredOn(protection).filter(({ context }) => context.toLowerCase() === name);
    const ids = checks.flatMap(({ integration_id }) => integration_id ?? []);
    const repair = `run ${protectCommand(poster)} --gates ${gate}`;
    const other = ids.find((id) => id !== poster?.id);
    if (poster && other) {
      const message = `${name} on ${branch} is accepted only from the App ${other}, so a result from ${nameOfPoster(poster)} does not count`;
      return problem("gate-pinned", message, `${repair}, and take the check out of any other rule`);
    }
    if (ids.length > 0) return [];
    if (!rulesets || !classic) return hiddenRules("gate-required", `${name} on ${branch}`);
    if (checks.length === 0)
      return problem("gate-required", `${name} is not required on ${branch}, so it blocks nothing`, repair);
    const message = `${name} on ${branch} is accepted from any source, so anyone with write access can post a pass`;
    return problem("gate-pinned", message, repair);
  });
  const which = gates.length === GATES.length ? "all three gates" : gates.map(checkName).join(", ");
  const source = poster ? nameOfPoster(poster) : "a named App";
  return orFine(found, "gate-required", `${branch} requires ${which}, from ${source} only`);
}

export function diagnoseBypass(protection: Protection): Diagnosis[] {
  const { branch, rulesets, classic } = protection;
  const hasGate = (checks: readonly RequiredCheck[]): boolean => checks.some(({ context }) => isGateName(context));
  const found: Diagnosis[] = [];
  for (const { name, bypass } of (rulesets ?? []).filter(({ rules }) => hasGate(checksIn(rules)))) {
    const repair = `empty the bypass list of the ruleset "${name}". To merge past a gate, an owner comments /teamgate waive, which is recorded`;
    if (!bypass) found.push(hidden("bypass", `who can bypass the ruleset "${name}"`));
    if (bypass?.length) found.push(problem("bypass", `${namesOf(bypass)} can bypass the gates on ${branch}`, repair));
  }
  if (!rulesets || !classic) found.push(hiddenRules("bypass", branch));
  if (classic && hasGate(classic.checks)) {
    const repair = `in the branch protection rule of ${branch}, choose "Do not allow bypassing the above settings"`;
    if (classic.enforceAdmins === null) found.push(hidden("bypass", `whether admins can bypass ${branch}'s rule`));
    if (classic.enforceAdmins === false)
      found.push(problem("bypass", `admins can bypass the gates on ${branch}`, repair));
  }
  return hasGate(requiredOn(protection)) ? orFine(found, "bypass", `nobody can bypass the gates on ${branch}`) : found;
}

export function hiddenRules(check: Diagnosis["check"], what: string): Diagnosis {
  const repair = `${AS_ADMIN}. A private repository also needs a paid GitHub plan to have rules`;
  return hidden(check, `the rules for ${what}`, repair);
}

export function protectCommand(poster: Poster | null): string {
  if (poster?.kind === "action") return "teamgate protect --action";
  return `teamgate protect --app ${poster?.slug ?? poster?.id ?? "<App ID>"}`;
}

export function namesOf(actors: readonly BypassActor[]): string {
  const nameOf = ({ actor_type: type, actor_id: id }: BypassActor): string => {
    if (type === "RepositoryRole") return `the role ${ROLES[id ?? 0] ?? id}`;
    if (type === "OrganizationAdmin") return "the organization's owners";
    return type === "DeployKey" ? "deploy keys" : `the ${type === "Integration" ? "App" : type.toLowerCase()} ${id}`;
  };
  return actors.map(nameOf).join(", ");
}
