import { groupBy, uniqueBy } from "../../../base/lists.js";
import { type Authors, isAuthor, isOtherLab } from "../../../context/rules/authors.js";
import type { Actor } from "../../../ledger/events.js";
import { distinctActors, identityOf, seatActor } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import type { Policies } from "../../../policy/settings.js";
import { renderSignature } from "../../../policy/template.js";
import type { Approval } from "../../../ports/pulls.js";

/** The approvals that the same account has not since replaced or had dismissed. Comment-only reviews are ignored. */
export function latestApprovals(reviews: readonly Approval[]): Approval[] {
  const decisive = reviews.filter(({ state }) => ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].includes(state));
  return uniqueBy(decisive, ({ account }) => account.id ?? account.login).filter(({ state }) => state === "APPROVED");
}

export function distinctReviewers(actors: readonly Actor[], authors: Authors): Actor[] {
  const independent = actors.filter(
    (actor) => ["seat", "person", "bot"].includes(actor.as) && !isAuthor(actor, authors),
  );
  return distinctActors(independent);
}

/** How many more reviews are needed. Under `review-lab: other`, a seat counts only for commits from other labs. */
export function reviewsMissing(reviewers: readonly Actor[], authors: Authors, policies: Policies): number {
  const labSets = policies["review-lab"] === "other" ? authors.commitLabs : [];
  const counts = labSets.map(
    (labs) => reviewers.filter(({ as, lab }) => as === "person" || isOtherLab(lab, labs)).length,
  );
  return Math.max(0, policies["review-count"] - Math.min(reviewers.length, ...counts));
}

/** One actor for each seat. Seats with the same signature and account cannot be told apart, so they share one. */
export function distinctSeats({ team, bodies, settings }: Policy): Actor[] {
  const groups = groupBy(
    team.seats,
    (seat) => `${settings.logins.get(seat.name.toLowerCase())} ${renderSignature(bodies.template, seat)}`,
  );
  return [...groups.values()].map((seats) => seatActor({ login: "" }, seats, "declared"));
}

/** The seats whose review would count towards what is missing, and whether together they are enough. */
export function possibleReviewers(
  reviewers: readonly Actor[],
  authors: Authors,
  policy: Policy,
): { seats: Actor[]; suffice: boolean } {
  const { policies } = policy.settings;
  const done = new Set(reviewers.map(identityOf));
  const others = distinctReviewers(distinctSeats(policy), authors).filter((actor) => !done.has(identityOf(actor)));
  const short = authors.commitLabs.filter(
    (labs) => reviewsMissing(reviewers, { ...authors, commitLabs: [labs] }, policies) > 0,
  );
  const helps = ({ lab }: Actor): boolean =>
    policies["review-lab"] === "any" || short.length === 0 || short.some((labs) => isOtherLab(lab, labs));
  return { seats: others.filter(helps), suffice: reviewsMissing([...reviewers, ...others], authors, policies) === 0 };
}
