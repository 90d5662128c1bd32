import { attempt, Failure } from "../../base/failure.js";
import { counted, shortSha } from "../../base/strings.js";
import { agentOfAddress } from "../../policy/agents.js";
import { isOwner } from "../../policy/commenter.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import type { Commit } from "../../ports/commit.js";
import { isAgentCommit, showsAgent } from "../init/rules/agent-traces.js";
import { recentCommits, recentPulls } from "./activity.js";
import type { DoctorContext } from "./diagnose.js";
import { type Diagnosis, fine, hidden, orFine, problem, warning } from "./rules/diagnosis.js";

/** Finds agents that use a person's address or an owner's account. */
export async function diagnoseAccounts({ context, api }: DoctorContext): Promise<Diagnosis[]> {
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

/** `byAgents` are the agents' commits among the newest `searched` commits. */
function diagnoseHumans({ team, settings }: Policy, byAgents: readonly Commit[], searched: number): Diagnosis[] {
  if (settings.attribution === "any")
    return [fine("human-address", "under attribution: any, an agent is recognised even under a person's address")];
  const repair = "take it out of identity.humans in the team file, or have agents commit under another address";
  const found = [...team.humans].flatMap((address) => {
    const commit = byAgents.find(({ authorEmail }) => authorEmail.toLowerCase() === address);
    if (!commit && !agentOfAddress(address)) return [];
    const message = `agents commit as ${address}${commit ? ` (${shortSha(commit.hash)})` : ""}, which is listed as human, so they need not sign`;
    return [problem("human-address", message, repair)];
  });
  return orFine(found, "human-address", `no agent used a human's address in the last ${counted(searched, "commit")}`);
}

/** For an owner's account that agents were seen to use. */
function diagnoseOwner(login: string, where: string, { settings }: Policy): Diagnosis {
  const used = `agents use the account of the owner ${login} (${where})`;
  const repair = "give agents an account of their own";
  if (settings.shared.includes(login)) {
    const message = `${used}. It is listed under shared, which prevents mistakes, but an agent could still claim to be the owner`;
    return warning("owner-account", message, repair);
  }
  const message = `${used}, so one that forgets to sign a comment can speak as an owner`;
  return problem("owner-account", message, `add ${login} to shared in ${SETTINGS_PATH}, or ${repair}`);
}

/** Under `attribution: any`, an agent that leaves no mark could be using an owner's account unnoticed. */
function diagnoseUnmarked({ requiresSignatures, settings }: Policy): Diagnosis[] {
  if (!requiresSignatures || settings.attribution !== "any" || settings.shared.length > 0) return [];
  const message =
    "no account is listed under shared, so if an agent uses an owner's account, its comments count as the owner's, except on pull requests that the account opened";
  const repair = `if agents use a person's account, list it under shared in ${SETTINGS_PATH}`;
  return [warning("owner-account", message, repair)];
}
