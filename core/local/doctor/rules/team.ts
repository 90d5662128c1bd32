import { counted, shortSha } from "../../../base/strings.js";
import { possibleReviewers } from "../../../gates/review/rules/reviewers.js";
import { agentOfAddress } from "../../../policy/agents.js";
import { type Policy, SETTINGS_PATH, underPolicies } from "../../../policy/policy.js";
import { botActor } from "../../../policy/review-bots.js";
import { withOneReview } from "../../../policy/settings.js";
import type { Seat } from "../../../policy/team.js";
import { renderSignature } from "../../../policy/template.js";
import type { Commit } from "../../../ports/commit.js";
import { unlistedBots } from "../../init/rules/review-bots.js";
import { type Diagnosis, fine, hidden, orFine, problem, warning } from "./diagnosis.js";

export function diagnoseReviewers(policy: Policy): Diagnosis {
  const { team, settings, commits } = policy;
  if (team.seats.length === 0) return fine("reviewers", "there are no seats, so people review");
  // Where no review is required, a team still needs a seat that can give one.
  const policies = withOneReview(settings.policies);
  const lacksReviewers = (seat: Seat): boolean => {
    const signature = renderSignature(commits.template, seat);
    const signers = team.seats.filter((other) => renderSignature(commits.template, other) === signature);
    const labs = new Set(signers.map(({ lab }) => lab));
    const seats = new Set(signers.map(({ name }) => name.toLowerCase()));
    const authors = { seats, labs, people: [], commitLabs: [[...labs]] };
    return !possibleReviewers(settings.reviewers.map(botActor), authors, underPolicies(policy, policies)).suffice;
  };
  const unreviewable = team.seats.filter(lacksReviewers).map(({ name }) => name);
  const others = settings.reviewers.length > 0 ? "other seats or review bots" : "other seats";
  if (unreviewable.length === 0) return fine("reviewers", `${others} can review the work of every seat`);

  const byLab = policies["review-lab"] === "other";
  const message = `no other ${byLab ? "lab" : "seat"} can give ${counted(policies["review-count"], "review")} of work by ${unreviewable.join(", ")}, so people must review it`;
  const repair = byLab
    ? `in the team file, add a seat of another lab and give every seat its vendor; or set review-lab: any under policies in ${SETTINGS_PATH}`
    : `add a seat with a different signature to the team file, or lower review-count in ${SETTINGS_PATH}`;
  if (settings.policies["review-count"] > 0) return problem("reviewers", message, repair);
  return warning("reviewers", `${message} whenever a review is needed`, repair);
}

export function diagnoseCleanReviews({ settings }: Policy): Diagnosis[] {
  if (settings.policies["review-clean"] === "explicit") return [];
  const message = "a review written in prose counts as clean unless it uses a known word of rejection";
  return [warning("reviewers", message, `set review-clean: explicit under policies in ${SETTINGS_PATH}`)];
}

/** `seen` has the logins that reviewed recent pull requests. */
export function diagnoseReviewBots(seen: readonly string[] | null, policy: Policy): Diagnosis[] {
  if (!seen) return [hidden("reviewers", "the reviews of recent pull requests")];
  const unlisted = unlistedBots(policy, ({ login }) => seen.includes(login));
  if (!unlisted) return [];
  const message = `${unlisted.names} reviewed recent pull requests, but Teamgate does not read those findings`;
  return [warning("reviewers", message, unlisted.repair)];
}

export function diagnoseTrust({ team, settings }: Policy): Diagnosis {
  const declared = team.seats.filter(({ name }) => !settings.logins.has(name.toLowerCase())).map(({ name }) => name);
  if (declared.length === 0) return fine("trust", "every seat has a GitHub account of its own");
  const message = `these seats have no login of their own, so any account with write access can speak as them: ${declared.join(", ")}`;
  const repair = `if that matters to you, give each an account, and list those under logins in ${SETTINGS_PATH}`;
  return warning("trust", message, repair);
}

/** `byAgents` are the agents' commits among the newest `searched` commits. */
export function diagnoseHumans({ team, settings }: Policy, byAgents: readonly Commit[], searched: number): Diagnosis[] {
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
export function diagnoseOwner(login: string, where: string, { settings }: Policy): Diagnosis {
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
export function diagnoseUnmarked({ requiresSignatures, settings }: Policy): Diagnosis[] {
  if (!requiresSignatures || settings.attribution !== "any" || settings.shared.length > 0) return [];
  const message =
    "no account is listed under shared, so if an agent uses an owner's account, its comments count as the owner's, except on pull requests that the account opened";
  const repair = `if agents use a person's account, list it under shared in ${SETTINGS_PATH}`;
  return [warning("owner-account", message, repair)];
}

/** `merging` is the repository as GitHub describes it. */
export function diagnoseSquash(
  merging: { allow_squash_merge?: boolean; squash_merge_commit_message?: "PR_BODY" | "COMMIT_MESSAGES" | "BLANK" },
  { requiresSignatures, settings }: Policy,
): Diagnosis {
  if (!requiresSignatures) return fine("squash", "there is no team file, so a squash merge needs no signature");
  if (settings.attribution === "any") return fine("squash", "under attribution: any, a squash needs no signature");
  if (merging.allow_squash_merge === false) return fine("squash", "squash merging is off");
  const repair =
    "in the repository's settings, make the default squash message the pull request's title and description, or switch squash merging off";
  switch (merging.squash_merge_commit_message) {
    case "PR_BODY":
      return fine("squash", "a squash keeps the pull request's body with its signature, though not as a git trailer");
    case "BLANK":
      return problem("squash", "a squash merge drops every signature", repair);
    case "COMMIT_MESSAGES":
      return problem(
        "squash",
        "a squash leaves signatures in the middle of its message, where git misses them",
        repair,
      );
    default:
      return hidden("squash", "the merge settings", "run this with a token that can write contents");
  }
}
