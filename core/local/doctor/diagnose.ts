import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { isOwner } from "../../policy/commenter.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import { isAgentCommit, showsAgent } from "../init/rules/agent-traces.js";
import { diagnoseReviewBots } from "../init/rules/review-bots.js";
import type { Workflow } from "../init/rules/workflows.js";
import { mergedWorkflows } from "../protect/merged-workflows.js";
import { diagnoseObserved } from "../protect/observed-gates.js";
import type { Activity, Administration } from "../protect/ports.js";
import { findPoster, type PosterOptions } from "../protect/poster.js";
import { type Poster, pinnedId } from "../protect/rules/rulesets.js";
import { diagnoseDeployments } from "./deployments.js";
import { diagnoseFreezes } from "./freezes.js";
import { hasAppPosted, postedTwice } from "./publishers.js";
import { diagnoseGrants, diagnoseWorkflows, type Grants } from "./rules/access.js";
import {
  AS_ADMIN,
  type Diagnosis,
  INSTALL_IT,
  NAME_THE_POSTER,
  notInstalled,
  orFine,
  problem,
  UNKNOWN_POSTER,
  unchecked,
} from "./rules/diagnosis.js";
import { diagnoseBypass, diagnoseGates, diagnoseLedger, type Protection, requiredOn } from "./rules/protection.js";
import {
  diagnoseCleanReviews,
  diagnoseHumans,
  diagnoseOwner,
  diagnoseReviewers,
  diagnoseSquash,
  diagnoseTrust,
  diagnoseUnmarked,
} from "./rules/team.js";
import { diagnoseSuites } from "./suites.js";

export interface DoctorContext {
  context: RepoContext;
  admin: Administration;
  activity: Activity;
  host: PosterOptions;
  /** The permissions and events that this release needs, for the App and for the workflow. */
  wanted: { app: Grants; workflow: Workflow };
}

/** Finds anything that lets changes bypass the gates, or stops the gates from reporting. Writes nothing. */
export async function diagnose(doctor: DoctorContext): Promise<Diagnosis[]> {
  const { context, admin, activity, host } = doctor;
  const protections: Protection[] = [];
  for (const branch of await integrationBranches(context)) {
    if (await context.tipOf(branch))
      protections.push({ branch, rulesets: await admin.rulesetsOn(branch), classic: await admin.classicOn(branch) });
  }
  const branches = protections.map(({ branch }) => branch);
  const named = await findPoster(admin, host, pinnedId(protections.flatMap(requiredOn)));
  const posting = (await mergedWorkflows(context))?.filter(({ postsGates }) => postsGates) ?? [];
  const bothPost = posting.length > 0 && (named?.kind === "app" || (await hasAppPosted(context)));
  // Before `protect` has run, only the workflows show that the Action posts the gates.
  const poster = named ?? (await findPoster(admin, { action: posting.length > 0 && !bothPost }, null));
  const enforced = GATES.filter((gate) => !isObserved(context.policy, gate));
  const nowhere = problem(
    "gate-required",
    "no branch matches the setting integration",
    `correct that setting in ${SETTINGS_PATH}`,
  );
  return [
    ...(branches.length === 0 ? [nowhere] : []),
    ...(await diagnoseObserved(context)),
    ...protections.flatMap((protection) => [
      ...diagnoseGates(protection, poster, enforced),
      ...diagnoseBypass(protection),
    ]),
    ...diagnoseLedger(await admin.rulesetsOn(LEDGER_BRANCH), poster, enforced),
    ...(await diagnoseFreezes(context, admin, poster, branches)),
    ...(await diagnoseAccess(doctor, poster, branches)),
    ...(await diagnoseDeployments(context, activity)),
    ...(bothPost ? posting.map(({ path }) => postedTwice(path, poster)) : []),
    ...(await diagnoseSuites(context, activity, branches)),
    ...diagnoseReviewers(context.policy),
    ...diagnoseCleanReviews(context.policy),
    ...diagnoseReviewBots(await activity.reviewingBots(), context.policy),
    ...diagnoseTrust(context.policy),
    ...(await diagnoseIdentities(context, activity)),
    ...diagnoseSquash(await admin.squash(), context.policy),
  ];
}

async function diagnoseAccess(
  { context, admin, activity, wanted }: DoctorContext,
  poster: Poster | null,
  branches: string[],
): Promise<Diagnosis[]> {
  const neither = (why: string, repair: string): Diagnosis[] => [
    unchecked("permissions", why, repair),
    unchecked("events", why, repair),
  ];
  if (!poster) return neither(UNKNOWN_POSTER, NAME_THE_POSTER);
  const { settings } = context.policy;
  const retries = settings.policies["red-retries"];
  if (poster.kind === "action") {
    const workflows = await mergedWorkflows(context);
    if (!workflows)
      return neither(
        "the default branch has more files than GitHub lists",
        "compare your workflow with the one that teamgate init --workflow writes",
      );
    const suites = [...(settings.suites ?? []), ...settings.watch, ...(settings.policies.done.change ?? [])];
    return diagnoseWorkflows(workflows, {
      wanted: wanted.workflow,
      branches,
      suites,
      settings: context.policy.settings,
      states: await activity.workflows(),
      retries,
    });
  }

  const installations = await admin.installations();
  if (installations) {
    const installed = installations.find(({ id }) => id === poster.id);
    if (!installed) return [problem("permissions", notInstalled(poster), INSTALL_IT)];
    return orFine(
      diagnoseGrants(installed, wanted.app, retries),
      "permissions",
      "the App has every permission and event that it needs",
    );
  }
  // An installation cannot have more permissions than the App requests, so check those.
  const registered = poster.slug ? await admin.app(poster.slug) : null;
  const repair =
    "run this with the token of one of the organization's owners, or compare the installation's page with app.yml";
  return [
    ...(registered ? diagnoseGrants(registered, wanted.app, retries) : []),
    ...neither("the App's installation is hidden from this token", repair),
  ];
}

async function diagnoseIdentities(
  { repo, policy, about, tipOf }: RepoContext,
  activity: Activity,
): Promise<Diagnosis[]> {
  const tip = await tipOf(about.defaultBranch);
  const commits = tip ? await activity.commits(tip) : [];
  // Skip merge commits: the author is whoever merged, and the message may quote the pull request.
  const byAgents = commits.filter((commit) => commit.parentCount < 2 && isAgentCommit(commit, policy));
  const pulls = await activity.pulls();
  const used = new Map(policy.settings.shared.map((login) => [login, "by the settings"]));
  for (const { authorLogin, hash } of byAgents.toReversed())
    if (authorLogin) used.set(authorLogin, `commit ${shortSha(hash)}`);
  for (const { opener, number, body } of pulls?.toReversed() ?? [])
    if (showsAgent(body, policy)) used.set(opener, `#${number}`);

  const owners = pulls ? [] : [unchecked("owner-account", "pull requests are hidden from this token", AS_ADMIN)];
  for (const [login, where] of used) {
    const role = policy.settings.owners ? "none" : await attempt(() => repo.roleOf(login));
    if (role instanceof Failure)
      owners.push(unchecked("owner-account", `agents use ${login}, whose role cannot be read`, AS_ADMIN));
    else if (isOwner(login, role, policy.settings)) owners.push(diagnoseOwner(login, where, policy));
  }
  return [
    ...diagnoseHumans(policy, byAgents, commits.length),
    ...orFine(
      [...owners, ...diagnoseUnmarked(policy)],
      "owner-account",
      "no agent used an owner's account in recent commits and pull requests",
    ),
  ];
}
