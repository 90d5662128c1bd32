import { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Ruleset } from "../../ports/rulesets.js";
import type { Gate } from "../../verdict/verdict.js";
import { GRANT_ADMINISTRATION, planFreezes } from "../doctor/freezes.js";
import { INSTALL_IT, NAME_THE_POSTER, notInstalled, UNKNOWN_POSTER } from "../doctor/rules/diagnosis.js";
import { wrongSourceIn } from "../init/rules/source.js";
import { mergedWorkflows } from "./merged-workflows.js";
import { requireEnforced } from "./observed-gates.js";
import type { Administration } from "./ports.js";
import { findPoster, type PosterOptions } from "./poster.js";
import { planGates, planLedger, type RulesetPlan } from "./rules/ruleset-plans.js";
import { checksIn, GATES_RULESET, LEDGER_RULESET, type Poster, pinnedId } from "./rules/rulesets.js";

export interface ProtectionPlan {
  poster: Poster;
  /** In the order to save them. The gates' ruleset is last: a retry reads the previous App's id from it. */
  rulesets: RulesetPlan[];
  notes: string[];
}

export const NEEDS_ADMIN =
  "use the token of one of the repository's admins. A fine-grained token needs Administration: write";

export async function ownRulesets(admin: Administration): Promise<{ gatesNow?: Ruleset; ledgerNow?: Ruleset }> {
  const [gatesNow, ledgerNow] = [await admin.rulesetNamed(GATES_RULESET), await admin.rulesetNamed(LEDGER_RULESET)];
  if (gatesNow?.bypass === null || ledgerNow?.bypass === null)
    throw new Failure("denied", "this token may not edit the repository's rulesets", NEEDS_ADMIN);
  return { gatesNow, ledgerNow };
}

/** Plans Teamgate's own rulesets. No other is read or changed. */
export async function planProtection(
  context: RepoContext,
  admin: Administration,
  host: PosterOptions,
  gates: readonly Gate[],
): Promise<ProtectionPlan> {
  const { gatesNow, ledgerNow } = await ownRulesets(admin);
  const formerId = pinnedId(checksIn(gatesNow?.rules ?? []));
  const poster = await findPoster(admin, host, formerId);
  if (!poster) throw new Failure("invocation", UNKNOWN_POSTER, NAME_THE_POSTER);
  // Requiring checks from an App that is not installed would block every merge.
  if (poster.kind === "app" && (await admin.installations())?.every(({ id }) => id !== poster.id))
    throw new Failure("app", notInstalled(poster), INSTALL_IT);

  const workflows = poster.kind === "action" ? await mergedWorkflows(context) : null;
  const misdirected = workflows?.find(({ postsGates, wrongSource }) => postsGates && wrongSource);
  if (misdirected?.wrongSource) {
    const { message, repair } = wrongSourceIn(misdirected.path, misdirected.wrongSource);
    throw new Failure("workflow", message, repair);
  }
  await requireEnforced(context, poster, gates);
  const freezes = gates.includes("red-marker") ? await planFreezes(context, admin, poster) : [];
  const isIdle = workflows?.every(({ postsGates }) => !postsGates);
  const idle =
    "no workflow on the default branch posts the gates, so nothing can merge once they are required. Run teamgate init --workflow, and merge its files first";
  return {
    poster,
    rulesets: [
      planLedger(ledgerNow, poster, formerId),
      ...freezes,
      planGates(gatesNow, poster, gates, context.policy.settings.integration),
    ],
    notes: [
      ...(freezes.some(({ ruleset }) => !ruleset.id)
        ? [`to switch a freeze ruleset on, the App needs a further permission: ${GRANT_ADMINISTRATION}`]
        : []),
      ...(isIdle ? [idle] : []),
      ...(gatesNow
        ? []
        : ["once the gates are required, GitHub also refuses direct pushes, even from an admin or a release job"]),
      ...(poster.kind === "action"
        ? [
            "with the Action, anyone with write access can add to the ledger, and any workflow can post a gate's result. The App prevents both",
          ]
        : []),
    ],
  };
}
