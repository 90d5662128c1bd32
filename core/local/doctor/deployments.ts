import { counted } from "../../base/strings.js";
import type { RepoContext } from "../../context/repo-context.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import type { Activity } from "../protect/ports.js";
import { AS_ADMIN, type Diagnosis, orFine, unchecked, warning } from "./rules/diagnosis.js";

/** So few that the warning goes away soon after the deployments stop. */
const LEDGER_COMMITS = 5;

/** Vercel reads `vercel.json` from the pushed branch, so the default branch's copy cannot switch the ledger's off. */
const ON_VERCEL = `in the Vercel project's settings, set the Ignored Build Step to: [ "$VERCEL_GIT_COMMIT_REF" = ${LEDGER_BRANCH} ]`;

/** Deploy services build every pushed branch, and each command pushes to the ledger's. */
export async function diagnoseDeployments({ tipOf }: RepoContext, activity: Activity): Promise<Diagnosis[]> {
  const tip = await tipOf(LEDGER_BRANCH);
  if (!tip) return [];
  const deployers = await activity.deployers(tip, LEDGER_COMMITS);
  if (!deployers) return [unchecked("deployments", "deployments are hidden from this token", AS_ADMIN)];
  const warnings = [...new Set(deployers)].map((login) =>
    warning(
      "deployments",
      `${login} made ${counted(deployers.filter((one) => one === login).length, "deployment")} of the latest commits on ${LEDGER_BRANCH}, which holds no code`,
      login === "vercel[bot]"
        ? ON_VERCEL
        : `exclude the branch ${LEDGER_BRANCH} in the settings of that service or workflow`,
    ),
  );
  return orFine(warnings, "deployments", `nothing deploys ${LEDGER_BRANCH}`);
}
