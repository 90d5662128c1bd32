import { counted, shortSha } from "../../../base/strings.js";
import { possibleReviewers } from "../../../gates/review/rules/reviewers.js";
import { agentOfAddress } from "../../../policy/agents.js";
import { type Policy, SETTINGS_PATH, underPolicies } from "../../../policy/policy.js";
import { botActor } from "../../../policy/review-bots.js";
import { withOneReview } from "../../../policy/settings.js";
import type { Seat } from "../../../policy/team.js";
import { renderSignature } from "../../../policy/template.js";
import type { Commit } from "../../../ports/commit.js";
import { type Diagnosis, fine, orFine, problem, unchecked, warning } from "./diagnosis.js";

/** What a squash merge's message is made of. `off` where squash merging is not allowed. */
export type Squash = "off" | "PR_BODY" | "COMMIT_MESSAGES" | "BLANK";

export function diagnoseReviewers(policy: Policy): Diagnosis[] {
  const { team, settings, commits } = policy;
  if (team.seats.length === 0) return [fine("reviewers", "there are no seats, so people review")];
  const count = settings.policies["review-count"];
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
  if (unreviewable.length === 0)
    return [
      fine(
        "reviewers",
        `other seats${settings.reviewers.length > 0 ? " or review bots" : ""} can review the work of every seat`,
      ),
    ];

  const byLab = policies["review-lab"] === "other";
  const message = `no ${byLab ? "other lab" : "other seat"} can give ${counted(policies["review-count"], "review")} of work by ${unreviewable.join(", ")}, so people must review it${count > 0 ? "" : " whenever a review is needed"}`;
  const repair = byLab
    ? `in the team file, add a seat of another lab and give every seat its vendor; or set review-lab: any under policies in ${SETTINGS_PATH}`
    : `add a seat with a different signature to the team file, or lower review-count in ${SETTINGS_PATH}`;
  return [(count > 0 ? problem : warning)("reviewers", message, repair)];
}

export function diagnoseCleanReviews({ settings }: Policy): Diagnosis[] {
  if (settings.policies["review-clean"] === "explicit") return [];
  const message = "a review written in prose counts as clean unless it uses a known word of rejection";
  return [warning("reviewers", message, `set review-clean: explicit under policies in ${SETTINGS_PATH}`)];
}

export function diagnoseTrust({ team, settings }: Policy): Diagnosis[] {
  const declared = team.seats.filter(({ name }) => !settings.logins.has(name.toLowerCase())).map(({ name }) => name);
  if (declared.length === 0) return [fine("trust", "every seat has a GitHub account of its own")];
  const message = `these seats have no login of their own, so any account with write access can speak as them: ${declared.join(", ")}`;
  return [
    warning(
      "trust",
      message,
      `if that matters to you, give each an account of its own, and list those under logins in ${SETTINGS_PATH}`,
    ),
  ];
}

/** `byAgents` are the agents' commits among the newest `searched` commits. */
export function diagnoseHumans({ team, settings }: Policy, byAgents: readonly Commit[], searched: number): Diagnosis[] {
  if (settings.attribution === "any")
    return [
      fine(
        "human-address",
        "under attribution: any, an agent's co-author line counts even on a commit with a person's address",
      ),
    ];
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
  return settings.shared.includes(login)
    ? warning(
        "owner-account",
        `${used}. It is listed under shared, which prevents mistakes, but an agent could still claim to be the owner`,
        "give agents an account of their own",
      )
    : problem(
        "owner-account",
        `${used}, so one that forgets to sign a comment can speak as an owner`,
        `add ${login} to shared in ${SETTINGS_PATH}, or give agents an account of their own`,
      );
}

/** Under `attribution: any`, an agent that leaves no mark could be using an owner's account unnoticed. */
export function diagnoseUnmarked({ requiresSignatures, settings }: Policy): Diagnosis[] {
  if (!requiresSignatures || settings.attribution !== "any" || settings.shared.length > 0) return [];
  const message =
    "no account is listed under shared, so if an agent uses an owner's account, its comments count as the owner's, except on pull requests that the account opened";
  return [
    warning("owner-account", message, `if agents use a person's account, list it under shared in ${SETTINGS_PATH}`),
  ];
}

export function diagnoseSquash(squash: Squash | null, { requiresSignatures, settings }: Policy): Diagnosis[] {
  if (!requiresSignatures) return [fine("squash", "there is no team file, so a squash merge needs no signature")];
  if (settings.attribution === "any")
    return [fine("squash", "under attribution: any, a squash merge needs no signature")];
  if (squash === null)
    return [
      unchecked(
        "squash",
        "the merge settings are hidden from this token",
        "run this with a token that can write contents",
      ),
    ];
  if (squash === "off") return [fine("squash", "squash merging is off")];
  if (squash === "PR_BODY")
    return [
      fine("squash", "a squash merge keeps the pull request's body with its signature, though not as a git trailer"),
    ];
  const effect =
    squash === "BLANK"
      ? "drops every signature"
      : "of several commits leaves their signatures in the middle of its message, where git does not read them as trailers";
  const repair =
    "in the repository's settings, make the default squash message the pull request's title and description, or switch squash merging off";
  return [problem("squash", `a squash merge ${effect}`, repair)];
}
