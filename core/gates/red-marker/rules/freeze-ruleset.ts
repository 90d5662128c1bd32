import { digestOf } from "../../../base/digest.js";
import type { Marker } from "../../../ledger/events.js";
import type { Policy } from "../../../policy/policy.js";
import type { RequiredCheck, Ruleset } from "../../../ports/rulesets.js";
import type { UnrecordedFailure } from "../../../ports/unrecorded-failures.js";
import { isObserved } from "../../../verdict/observed.js";
import { ADMISSION_PREFIX, isAdmissionName } from "../../../verdict/verdict.js";

const NAME_PREFIX = "Teamgate freeze: ";

/** What a ruleset requires until it is first switched on. Nothing is ever given this status. */
export const NO_ADMISSION: string = `${ADMISSION_PREFIX}none`;

export type SuiteFailure = Omit<UnrecordedFailure, "repair">;

export function freezeRulesetName(branch: string): string {
  return `${NAME_PREFIX}${branch}`;
}

/** Null if the name is not a freeze ruleset's. */
export function branchOfRuleset(name: string): string | null {
  return name.startsWith(NAME_PREFIX) ? name.slice(NAME_PREFIX.length) : null;
}

export function freezesByRuleset(policy: Policy): boolean {
  const { policies } = policy.settings;
  return policies["red-freeze"] === "ruleset" && policies["red-stops-merges"] && !isObserved(policy, "red-marker");
}

/**
 * The status that a branch's ruleset must require, or null if it must be off. The name belongs to the newest cause, so
 * a pass from an earlier marker does not count. The digest keeps that true if a rewound ledger gives an id out again.
 */
export function requiredAdmission(
  branch: string,
  open: readonly Marker[],
  unrecorded: readonly SuiteFailure[] = [],
): string | null {
  const named = (label: string, cause: string[]): string =>
    `${ADMISSION_PREFIX}${label}-${digestOf([branch, ...cause]).slice(0, 7)}`;
  const failure = unrecorded.findLast((one) => one.branch === branch);
  if (failure) return named("failure", [failure.sha, failure.suite]);
  const marker = open.findLast((one) => one.branch === branch);
  return marker ? named(marker.id.toLowerCase(), [marker.since]) : null;
}

export function admissionIn({ rules }: Ruleset): RequiredCheck | undefined {
  return rules
    .flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
    .find(({ context }) => isAdmissionName(context));
}

/** The ruleset, covering only `branch` and requiring only `check`. Other rules and its bypass list are kept. */
export function requiring(ruleset: Ruleset, branch: string, check: RequiredCheck): Ruleset {
  const type = "required_status_checks";
  const parameters = {
    strict_required_status_checks_policy: false,
    do_not_enforce_on_create: true,
    required_status_checks: [check],
  };
  const rules = [...ruleset.rules.filter((rule) => rule.type !== type), { type, parameters }];
  return { ...ruleset, include: [`refs/heads/${branch}`], exclude: [], rules };
}

/** Whether the ruleset is off when `required` is null, and otherwise on and requiring it of the branch. */
export function agrees(ruleset: Ruleset, branch: string, required: string | null): boolean {
  if (required === null) return !ruleset.isActive;
  const covers = ruleset.include.includes(`refs/heads/${branch}`) && ruleset.exclude.length === 0;
  return ruleset.isActive && covers && admissionIn(ruleset)?.context === required;
}

export const ACTION_CANNOT_FREEZE = {
  message: "red-freeze: ruleset needs the App, because a workflow's token cannot write rulesets",
  repair:
    "remove red-freeze from the settings, or move to the App. Until then, the red-marker status still stops merges",
};
