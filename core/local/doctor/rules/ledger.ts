import { groupBy } from "../../../base/lists.js";
import { counted } from "../../../base/strings.js";
import { LEDGER_BRANCH } from "../../../ledger/paths.js";
import { GATES, type Gate } from "../../../verdict/verdict.js";
import {
  type BranchRuleset,
  isApp,
  LEDGER_LOCKS,
  locksFor,
  mayPush,
  NAME_THE_POSTER,
  nameOfPoster,
  type Poster,
  UNKNOWN_POSTER,
} from "../../protect/rules/rulesets.js";
import { type Diagnosis, hidden, orFine, problem, unchecked, warning } from "./diagnosis.js";
import { hiddenRules, namesOf, protectCommand } from "./protection.js";

/** Rule types that would reject Teamgate's commits to the ledger branch. */
const STOPS_WRITES = /^(creation|update|pull_request|merge_queue|workflows|required_(status_checks|deployments))$/;
/** Vercel reads `vercel.json` from the pushed branch, so the default branch's copy cannot switch the ledger's off. */
const ON_VERCEL = `in the Vercel project's settings, set the Ignored Build Step to: [ "$VERCEL_GIT_COMMIT_REF" = ${LEDGER_BRANCH} ]`;

/** `gates` are those that are enforced. */
export function diagnoseLedger(rulesets: BranchRuleset[] | null, poster: Poster | null, gates: Gate[]): Diagnosis[] {
  if (!rulesets) return [hiddenRules("ledger", LEDGER_BRANCH)];
  const present = rulesets.flatMap(({ rules }) => rules.map(({ type }) => type));
  const open = locksFor(poster?.kind ?? "action").filter((type) => !present.includes(type));
  const found = poster ? rulesets.flatMap((ruleset) => diagnoseLock(ruleset, poster)) : [];
  if (open.length > 0) {
    const message = `the ledger is unlocked: ${LEDGER_BRANCH} allows ${open.map((type) => LEDGER_LOCKS[type]).join(", ")}`;
    // Only a warning while every gate is observed: nothing depends on the ledger, and `protect` would refuse to run.
    if (gates.length === 0)
      return [warning("ledger", message, "nothing yet: teamgate protect locks it when you enforce a gate"), ...found];
    const only = gates.length < GATES.length ? ` --gates ${gates.join(",")}` : "";
    return [problem("ledger", message, `run ${protectCommand(poster)}${only}`), ...found];
  }
  if (!poster) return [unchecked("ledger", UNKNOWN_POSTER, NAME_THE_POSTER)];
  if (poster.kind === "app") return orFine(found, "ledger", `only ${nameOfPoster(poster)} can write the ledger`);
  const message = "the ledger cannot be deleted or rewritten, but with the Action any writer can add to it";
  return orFine(found, "ledger", message);
}

function diagnoseLock({ name, rules, bypass }: BranchRuleset, poster: Poster): Diagnosis[] {
  const locks = rules.some(({ type }) => locksFor(poster.kind).includes(type));
  const stops = rules.some(({ type }) => STOPS_WRITES.test(type));
  if (!locks && !stops) return [];
  if (!bypass) return [hidden("ledger", `who can bypass the ruleset "${name}"`)];
  if (stops && !mayPush(bypass, poster)) {
    const repair = `exclude ${LEDGER_BRANCH} from that ruleset, then run ${protectCommand(poster)}`;
    return [problem("ledger", `the ruleset "${name}" stops ${nameOfPoster(poster)} from writing the ledger`, repair)];
  }
  const others = locks ? bypass.filter((actor) => poster.kind === "action" || !isApp(actor, poster.id)) : [];
  const repair = `take them off the bypass list of the ruleset "${name}"`;
  return others.length > 0 ? [problem("ledger", `${namesOf(others)} can bypass a lock on the ledger`, repair)] : [];
}

/** `deployers` has the account of each recent deployment of the ledger's branch. */
export function diagnoseDeployers(deployers: readonly string[] | null): Diagnosis[] {
  if (!deployers) return [hidden("deployments", "deployments")];
  const warnings = [...groupBy(deployers, (login) => login)].map(([login, made]) => {
    const message = `${login} made ${counted(made.length, "deployment")} of the latest commits on ${LEDGER_BRANCH}, which holds no code`;
    const repair = `exclude the branch ${LEDGER_BRANCH} in the settings of that service or workflow`;
    return warning("deployments", message, login === "vercel[bot]" ? ON_VERCEL : repair);
  });
  return orFine(warnings, "deployments", `nothing deploys ${LEDGER_BRANCH}`);
}
