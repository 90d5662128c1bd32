import { LEDGER_BRANCH } from "../../../ledger/paths.js";
import type { BypassActor, RequiredCheck, Ruleset } from "../../../ports/rulesets.js";
import { checkName, GATES, type Gate, isGateName } from "../../../verdict/verdict.js";
import { checksIn, isApp, LEDGER_LOCKS, locksFor, nameOfPoster, type Poster } from "../../protect/rules/rulesets.js";
import {
  AS_ADMIN,
  type Diagnosis,
  fine,
  NAME_THE_POSTER,
  orFine,
  problem,
  UNKNOWN_POSTER,
  unchecked,
  warning,
} from "./diagnosis.js";

/** An active ruleset, with only the rules that it puts on one branch. */
export type BranchRuleset = Pick<Ruleset, "name" | "rules" | "bypass">;

export interface ClassicProtection {
  checks: RequiredCheck[];
  /** Null when GitHub does not say. */
  enforceAdmins: boolean | null;
}

/** Null stands for what the token cannot see. */
export interface Protection {
  branch: string;
  rulesets: BranchRuleset[] | null;
  classic: ClassicProtection | null;
}

/** Rule types that would reject Teamgate's commits to the ledger branch. */
const STOPS_WRITES = [
  "creation",
  "update",
  "pull_request",
  "required_status_checks",
  "merge_queue",
  "required_deployments",
  "workflows",
];
const ROLES: Record<number, string> = { 2: "maintain", 4: "write", 5: "admin" };
const UNREADABLE = `${AS_ADMIN}. A private repository also needs a paid GitHub plan to have rules`;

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
    const other = ids.find((id) => poster && id !== poster.id);
    if (poster && other) {
      const message = `${name} on ${branch} is accepted only from the App ${other}, so a result from ${nameOfPoster(poster)} does not count`;
      return [problem("gate-pinned", message, `${repair}, and take the check out of any other rule`)];
    }
    if (ids.length > 0) return [];
    if (!rulesets || !classic)
      return [unchecked("gate-required", `the rules for ${name} on ${branch} cannot be read`, UNREADABLE)];
    return checks.length === 0
      ? [problem("gate-required", `${name} is not required on ${branch}, so it blocks nothing`, repair)]
      : [
          problem(
            "gate-pinned",
            `${name} on ${branch} is accepted from any source, so anyone with write access can post a pass`,
            repair,
          ),
        ];
  });
  const which = gates.length === GATES.length ? "all three gates" : gates.map(checkName).join(", ");
  return orFine(
    found,
    "gate-required",
    `${branch} requires ${which}, from ${poster ? nameOfPoster(poster) : "a named App"} only`,
  );
}

export function diagnoseBypass(protection: Protection): Diagnosis[] {
  const { branch, rulesets, classic } = protection;
  const hasGate = (checks: readonly RequiredCheck[]): boolean => checks.some(({ context }) => isGateName(context));
  const found = (rulesets ?? [])
    .filter(({ rules }) => hasGate(checksIn(rules)))
    .flatMap(({ name, bypass }) => {
      if (!bypass)
        return [unchecked("bypass", `who can bypass the ruleset "${name}" is hidden from this token`, AS_ADMIN)];
      const repair = `empty the bypass list of the ruleset "${name}". To merge past a gate, an owner comments /teamgate waive, which is recorded`;
      return bypass.length > 0
        ? [problem("bypass", `${namesOf(bypass)} can bypass the gates on ${branch}`, repair)]
        : [];
    });
  if (!rulesets || !classic) found.push(unchecked("bypass", `the rules of ${branch} cannot be read`, UNREADABLE));
  if (classic && hasGate(classic.checks) && !classic.enforceAdmins) {
    const repair = `in the branch protection rule of ${branch}, choose "Do not allow bypassing the above settings"`;
    found.push(
      classic.enforceAdmins === null
        ? unchecked(
            "bypass",
            `whether admins can bypass the protection of ${branch} is hidden from this token`,
            AS_ADMIN,
          )
        : problem("bypass", `admins can bypass the gates on ${branch}`, repair),
    );
  }
  return hasGate(requiredOn(protection)) ? orFine(found, "bypass", `nobody can bypass the gates on ${branch}`) : found;
}

export function diagnoseLedger(
  rulesets: readonly BranchRuleset[] | null,
  poster: Poster | null,
  gates: readonly Gate[],
): Diagnosis[] {
  if (!rulesets) return [unchecked("ledger", `the rules of ${LEDGER_BRANCH} cannot be read`, UNREADABLE)];
  const locks = locksFor(poster?.kind ?? "action");
  const open = locks.filter((type) => !rulesets.some((ruleset) => hasRule(ruleset, [type])));
  const found = rulesets.flatMap((ruleset) => (poster ? diagnoseLock(ruleset, poster) : []));
  if (open.length > 0) {
    const message = `the ledger is unlocked: ${LEDGER_BRANCH} allows ${open.map((type) => LEDGER_LOCKS[type]).join(", ")}`;
    // Only a warning while every gate is observed: nothing depends on the ledger, and `protect` would refuse to run.
    if (gates.length === 0)
      return [warning("ledger", message, "nothing yet: teamgate protect locks it when you enforce a gate"), ...found];
    const only = gates.length < GATES.length ? ` --gates ${gates.join(",")}` : "";
    return [problem("ledger", message, `run ${protectCommand(poster)}${only}`), ...found];
  }
  if (!poster) return [unchecked("ledger", UNKNOWN_POSTER, NAME_THE_POSTER)];
  if (found.length > 0) return found;
  const asAction =
    "the ledger cannot be deleted or rewritten; with the Action alone, anyone with write access can add to it";
  return [fine("ledger", poster.kind === "app" ? `only ${nameOfPoster(poster)} can write the ledger` : asAction)];
}

function diagnoseLock(ruleset: BranchRuleset, poster: Poster): Diagnosis[] {
  const { name, bypass } = ruleset;
  const [locks, stops] = [hasRule(ruleset, locksFor(poster.kind)), hasRule(ruleset, STOPS_WRITES)];
  if (!locks && !stops) return [];
  if (!bypass) return [unchecked("ledger", `who can bypass the ruleset "${name}" is hidden from this token`, AS_ADMIN)];
  if (stops && !bypass.some((actor) => isApp(actor, poster.id) && actor.bypass_mode !== "pull_request")) {
    const repair = `exclude ${LEDGER_BRANCH} from that ruleset, then run ${protectCommand(poster)}`;
    return [problem("ledger", `the ruleset "${name}" stops ${nameOfPoster(poster)} from writing the ledger`, repair)];
  }
  const others = locks ? bypass.filter((actor) => poster.kind === "action" || !isApp(actor, poster.id)) : [];
  const repair = `take them off the bypass list of the ruleset "${name}"`;
  return others.length > 0 ? [problem("ledger", `${namesOf(others)} can bypass a lock on the ledger`, repair)] : [];
}

function hasRule({ rules }: BranchRuleset, types: readonly string[]): boolean {
  return rules.some(({ type }) => types.includes(type));
}

function protectCommand(poster: Poster | null): string {
  if (!poster) return "teamgate protect --app <App ID>";
  return `teamgate protect ${poster.kind === "action" ? "--action" : `--app ${poster.slug ?? poster.id}`}`;
}

function namesOf(actors: readonly BypassActor[]): string {
  const nameOf = ({ actor_type: type, actor_id: id }: BypassActor): string => {
    if (type === "RepositoryRole") return `the role ${ROLES[id ?? 0] ?? id}`;
    if (type === "OrganizationAdmin") return "the organization's owners";
    return type === "DeployKey" ? "deploy keys" : `the ${type === "Integration" ? "App" : type.toLowerCase()} ${id}`;
  };
  return actors.map(nameOf).join(", ");
}
