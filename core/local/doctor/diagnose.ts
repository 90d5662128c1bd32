import type { Api } from "../../adapters/github/api.js";
import { workflowsOf } from "../../adapters/github/results.js";
import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import { shortSha } from "../../base/strings.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { isOwner } from "../../policy/commenter.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import { isAgentCommit, showsAgent } from "../init/rules/agent-traces.js";
import type { Workflow } from "../init/rules/workflows.js";
import { Administration, ifVisible } from "../protect/administration.js";
import { howToEnforce, observedText } from "../protect/observed-gates.js";
import { ACTIONS_SLUG, findPoster, mergedWorkflows, type PosterOptions, posterNamed } from "../protect/poster.js";
import { INSTALL_IT, NAME_THE_POSTER, notInstalled, type Poster, UNKNOWN_POSTER } from "../protect/rules/rulesets.js";
import { deployersOf, hasAppPosted, recentCommits, recentPulls, reviewingBots } from "./activity.js";
import { diagnoseFreezes } from "./freezes.js";
import { accessUnchecked, diagnoseGrants, type Grants, postedTwice } from "./rules/access.js";
import { type Diagnosis, hidden, orFine, problem, warning } from "./rules/diagnosis.js";
import { diagnoseDeployers, diagnoseLedger } from "./rules/ledger.js";
import { diagnoseBypass, diagnoseGates, NO_BRANCH, requiredOn } from "./rules/protection.js";
import {
  diagnoseCleanReviews,
  diagnoseHumans,
  diagnoseOwner,
  diagnoseReviewBots,
  diagnoseReviewers,
  diagnoseSquash,
  diagnoseTrust,
  diagnoseUnmarked,
} from "./rules/team.js";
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
  if (posting.length > 0 && !bothPost) poster ??= await posterNamed(admin, ACTIONS_SLUG);

  const doctor = { context, api, admin, poster, branches };
  const enforced = GATES.filter((gate) => !isObserved(policy, gate));
  return [
    ...(branches.length === 0 ? [NO_BRANCH] : []),
    ...(await diagnoseObserved(context)),
    ...protections.flatMap((one) => [...diagnoseGates(one, poster, enforced), ...diagnoseBypass(one)]),
    ...diagnoseLedger(await admin.rulesetsOn(LEDGER_BRANCH), poster, enforced),
    ...(await diagnoseFreezes(doctor)),
    ...(await diagnoseAccess(doctor, workflows, wanted)),
    ...(await diagnoseDeployments(doctor)),
    ...(bothPost ? posting.map(({ path }) => postedTwice(path, poster)) : []),
    ...(await diagnoseSuites(doctor)),
    diagnoseReviewers(policy),
    ...diagnoseCleanReviews(policy),
    ...diagnoseReviewBots(await reviewingBots(api), policy),
    diagnoseTrust(policy),
    ...(await diagnoseAccounts(doctor)),
    diagnoseSquash((await api.rest.repos.get(api.where)).data, policy),
  ];
}

async function diagnoseObserved(context: RepoContext): Promise<Diagnosis[]> {
  const observed = GATES.filter((gate) => isObserved(context.policy, gate));
  if (observed.length === 0) return [];
  const repair = `when you are ready to enforce, ${await howToEnforce(context, observed)}, and run teamgate protect`;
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

async function diagnoseAccounts({ context, api }: DoctorContext): Promise<Diagnosis[]> {
  const { repo, policy } = context;
  const tip = await context.tipOf(context.about.defaultBranch);
  const commits = tip ? await recentCommits(api, tip) : [];
  // Skip merge commits: the author is whoever merged, and the message may quote the pull request.
  const byAgents = commits.filter((commit) => commit.parentCount < 2 && isAgentCommit(commit, policy));
  const pulls = await recentPulls(api);
  const used = new Map(policy.settings.shared.map((login) => [login, "by the settings"]));
  for (const { authorLogin, hash } of byAgents.toReversed())
    if (authorLogin) used.set(authorLogin, `commit ${shortSha(hash)}`);
  for (const { opener, number, body } of pulls?.toReversed() ?? [])
    if (showsAgent(body, policy)) used.set(opener, `#${number}`);

  const owners = pulls ? [] : [hidden("owner-account", "pull requests")];
  for (const [login, where] of used) {
    const role = policy.settings.owners ? "none" : await attempt(() => repo.roleOf(login));
    if (role instanceof Failure) owners.push(hidden("owner-account", `the role of ${login}, which agents use`));
    else if (isOwner(login, role, policy.settings)) owners.push(diagnoseOwner(login, where, policy));
  }
  // A problem already names the account to list, so the general advice would repeat it.
  if (!owners.some(({ state }) => state === "problem")) owners.push(...diagnoseUnmarked(policy));
  return [
    ...diagnoseHumans(policy, byAgents, commits.length),
    ...orFine(owners, "owner-account", "no agent used an owner's account in recent commits and pull requests"),
  ];
}
