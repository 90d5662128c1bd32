import { counted } from "../../../base/strings.js";
import { possibleReviewers } from "../../../gates/review/rules/reviewers.js";
import { type Policy, SETTINGS_PATH, underPolicies } from "../../../policy/policy.js";
import { botActor } from "../../../policy/review-bots.js";
import { withOneReview } from "../../../policy/settings.js";
import type { Seat } from "../../../policy/team.js";
import { renderSignature } from "../../../policy/template.js";
import { unlistedBots } from "../../init/rules/review-bots.js";
import { type Diagnosis, fine, hidden, problem, warning } from "./diagnosis.js";

/** `seenBots` has the logins that reviewed recent pull requests, or is null if they cannot be read. */
export function diagnoseTeam(policy: Policy, seenBots: readonly string[] | null): Diagnosis[] {
  const reviews = [diagnoseReviewers(policy), ...diagnoseCleanReviews(policy), ...diagnoseReviewBots(seenBots, policy)];
  return [...reviews, diagnoseTrust(policy)];
}

function diagnoseReviewers(policy: Policy): Diagnosis {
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

function diagnoseCleanReviews({ settings }: Policy): Diagnosis[] {
  if (settings.policies["review-clean"] === "explicit") return [];
  const message = "a review written in prose counts as clean unless it uses a known word of rejection";
  return [warning("reviewers", message, `set review-clean: explicit under policies in ${SETTINGS_PATH}`)];
}

function diagnoseReviewBots(seen: readonly string[] | null, policy: Policy): Diagnosis[] {
  if (!seen) return [hidden("reviewers", "the reviews of recent pull requests")];
  const unlisted = unlistedBots(policy, ({ login }) => seen.includes(login));
  if (!unlisted) return [];
  const message = `${unlisted.names} reviewed recent pull requests, but Teamgate does not read those findings`;
  return [warning("reviewers", message, unlisted.repair)];
}

function diagnoseTrust({ team, settings }: Policy): Diagnosis {
  const declared = team.seats.filter(({ name }) => !settings.logins.has(name.toLowerCase())).map(({ name }) => name);
  if (declared.length === 0) return fine("trust", "every seat has a GitHub account of its own");
  const message = `these seats have no login of their own, so any account with write access can speak as them: ${declared.join(", ")}`;
  const repair = `if that matters to you, give each an account, and list those under logins in ${SETTINGS_PATH}`;
  return warning("trust", message, repair);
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
