import type { Api } from "../../adapters/github/api.js";
import { workflowsOf } from "../../adapters/github/results.js";
import { attempt } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import type { Workflow } from "../init/rules/workflows.js";
import { Administration, ifVisible } from "../protect/administration.js";
import { howToEnforce, observedText } from "../protect/observed-gates.js";
import { actionsPoster, findPoster, mergedWorkflows, type PosterOptions } from "../protect/poster.js";
import { INSTALL_IT, NAME_THE_POSTER, notInstalled, type Poster, UNKNOWN_POSTER } from "../protect/rules/rulesets.js";
import { diagnoseAccounts } from "./accounts.js";
import { deployersOf, hasAppPosted, reviewingBots } from "./activity.js";
import { diagnoseFreezes } from "./freezes.js";
import { accessUnchecked, diagnoseGrants, type Grants, postedTwice } from "./rules/access.js";
import { type Diagnosis, orFine, problem, warning } from "./rules/diagnosis.js";
import { diagnoseDeployers, diagnoseLedger } from "./rules/ledger.js";
import { diagnoseBypass, diagnoseGates, NO_BRANCH, protectCommand, requiredOn } from "./rules/protection.js";
import { diagnoseSquash, diagnoseTeam } from "./rules/team.js";
import { diagnoseWorkflows } from "./rules/workflows.js";
import { diagnoseSuites } from "./suites.js";

/** The permissions and events that this release needs, for the App and for the workflow. */
export type Wanted = { app: Grants; workflow: Workflow };

/** What `doctor` has read before it looks at each topic. */
export interface DoctorContext {
  context: RepoContext;
  api: Api;
  admin: Administration;
  poster: Poster | null;
  /** The integration branches that exist. */
  branches: string[];
}

/** Finds anything that lets changes bypass the gates, or stops the gates from reporting. Writes nothing. */
export async function diagnose(
  context: RepoContext,
  api: Api,
  options: PosterOptions,
  wanted: Wanted,
): Promise<Diagnosis[]> {
  const { policy } = context;
  const admin = new Administration(api);
  const branches: string[] = [];
  for (const branch of await integrationBranches(context)) if (await context.tipOf(branch)) branches.push(branch);
  const protections = await inParallel(branches, (branch) => admin.protectionOf(branch));

  const workflows = await mergedWorkflows(context);
  const posting = workflows?.filter(({ postsGates }) => postsGates) ?? [];
  let poster = await findPoster(admin, options, protections.flatMap(requiredOn));
  const bothPost =
    posting.length > 0 && (poster?.kind === "app" || (await attempt(() => hasAppPosted(context.repo))) === true);
  // Before `protect` has run, only the workflows show that the Action posts the gates.
  if (posting.length > 0 && !bothPost) poster ??= await actionsPoster(admin);

  const doctor = { context, api, admin, poster, branches };
  const enforced = GATES.filter((gate) => !isObserved(policy, gate));
  return [
    ...(branches.length === 0 ? [NO_BRANCH] : []),
    ...(await diagnoseObserved(doctor)),
    ...protections.flatMap((one) => [...diagnoseGates(one, poster, enforced), ...diagnoseBypass(one)]),
    ...diagnoseLedger(await admin.rulesetsOn(LEDGER_BRANCH), poster, enforced),
    ...(await diagnoseFreezes(doctor)),
    ...(await diagnoseAccess(doctor, workflows, wanted)),
    ...(await diagnoseDeployments(doctor)),
    ...(bothPost ? posting.map(({ path }) => postedTwice(path, poster)) : []),
    ...(await diagnoseSuites(doctor)),
    ...diagnoseTeam(policy, await reviewingBots(api)),
    ...(await diagnoseAccounts(doctor)),
    diagnoseSquash((await api.rest.repos.get(api.where)).data, policy),
  ];
}

async function diagnoseObserved({ context, poster }: DoctorContext): Promise<Diagnosis[]> {
  const observed = GATES.filter((gate) => isObserved(context.policy, gate));
  if (observed.length === 0) return [];
  const repair = `when you are ready to enforce, ${await howToEnforce(context, observed)}, and run ${protectCommand(poster)}`;
  return [warning("observe", observedText(observed), repair)];
}

async function diagnoseAccess(
  doctor: DoctorContext,
  workflows: Workflow[] | null,
  wanted: Wanted,
): Promise<Diagnosis[]> {
  const { context, api, admin, poster, branches } = doctor;
  const { settings } = context.policy;
  if (!poster) return accessUnchecked(UNKNOWN_POSTER, NAME_THE_POSTER);
  if (poster.kind === "action") {
    const repair = "compare your workflow with the one that teamgate init --workflow writes";
    if (!workflows) return accessUnchecked("the default branch has more files than GitHub lists", repair);
    const states = await ifVisible(workflowsOf(api));
    return diagnoseWorkflows({ all: workflows, wanted: wanted.workflow, branches, settings, states });
  }

  const installations = await admin.installations();
  if (installations) {
    const installed = installations.find(({ id }) => id === poster.id);
    if (!installed) return [problem("permissions", notInstalled(poster), INSTALL_IT)];
    const found = diagnoseGrants(installed, wanted.app, settings);
    return orFine(found, "permissions", "the App has every permission and event that it needs");
  }
  // An installation cannot have more permissions than the App requests, so check those.
  const registered = poster.slug ? await admin.app(poster.slug) : null;
  const repair =
    "run this with the token of an owner of the organization, or compare the installation's page with app.yml";
  return [
    ...(registered ? diagnoseGrants(registered, wanted.app, settings) : []),
    ...accessUnchecked("this token cannot see the App's installation", repair),
  ];
}

/** Deploy services build every pushed branch, and each command pushes to the ledger's. */
async function diagnoseDeployments({ context, api }: DoctorContext): Promise<Diagnosis[]> {
  const tip = await context.tipOf(LEDGER_BRANCH);
  return tip ? diagnoseDeployers(await ifVisible(deployersOf(api, tip))) : [];
}
