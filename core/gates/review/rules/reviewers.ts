import { groupBy } from "../../../base/lists.js";
import { type Authors, isAuthor, isOtherLab } from "../../../context/rules/authors.js";
import { pathsOf } from "../../../context/rules/changed-files.js";
import { needsOwner, splitAtLine } from "../../../context/rules/review-line.js";
import type { Actor } from "../../../ledger/events.js";
import { distinctActors, identityOf, seatActor } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import { type Policies, withOneReview } from "../../../policy/settings.js";
import { renderSignature } from "../../../policy/template.js";
import type { ChangedFile } from "../../../ports/history.js";

export function distinctReviewers(actors: readonly Actor[], authors: Authors): Actor[] {
  const canReview = ({ as }: Actor): boolean => as === "seat" || as === "person" || as === "bot";
  return distinctActors(actors.filter((actor) => canReview(actor) && !isAuthor(actor, authors)));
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

/** A review or an approval that is valid for the current change. */
export interface CurrentReview {
  actor: Actor;
  /** False if files under `review-line.after` have changed since it was given. */
  isWhole: boolean;
}

/** How far the reviews given meet the policies. */
export interface Coverage {
  /** Who reviewed the current change, authors left out. */
  reviewers: Actor[];
  reviewsMissing: number;
  /** Paths that still wait for an owner's review. */
  awaitingOwner: string[];
  /** Paths that may merge without review, but need one afterwards. */
  owed: string[];
}

/** `files` is null if GitHub cannot list them. An owner must then review, as they might include the policy. */
export function coverageOf(
  reviews: readonly CurrentReview[],
  files: readonly ChangedFile[] | null,
  authors: Authors,
  policies: Policies,
): Coverage {
  const actors = reviews.map(({ actor }) => actor);
  const ofWhole = reviews.filter(({ isWhole }) => isWhole).map(({ actor }) => actor);
  const reviewers = distinctReviewers(actors, authors);
  const { before, after } = splitAtLine(files ?? [], policies);
  const ownerPaths = files?.flatMap(pathsOf).filter((path) => needsOwner(path, policies));
  const isWholeReviewed = reviewsMissing(distinctReviewers(ofWhole, authors), authors, withOneReview(policies)) === 0;
  return {
    reviewers,
    reviewsMissing: before.length === 0 && after.length > 0 ? 0 : reviewsMissing(reviewers, authors, policies),
    awaitingOwner: actors.some(({ owner }) => owner) ? [] : (ownerPaths ?? ["(more files than GitHub lists)"]),
    owed: isWholeReviewed ? [] : after.map(({ path }) => path),
  };
}

export function isCovered({ reviewsMissing, awaitingOwner, owed }: Coverage): boolean {
  return reviewsMissing === 0 && awaitingOwner.length === 0 && owed.length === 0;
}
