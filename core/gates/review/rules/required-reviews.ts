import type { Authors } from "../../../context/rules/authors.js";
import { pathsOf } from "../../../context/rules/changed-files.js";
import { needsOwner, splitAtLine } from "../../../context/rules/review-line.js";
import type { Actor } from "../../../ledger/events.js";
import { type Policies, withOneReview } from "../../../policy/settings.js";
import type { ChangedFile } from "../../../ports/history.js";
import { distinctReviewers, reviewsMissing } from "./reviewers.js";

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
  const reviewersOf = (some: readonly CurrentReview[]): Actor[] =>
    distinctReviewers(
      some.map(({ actor }) => actor),
      authors,
    );
  const reviewers = reviewersOf(reviews);
  const { before, after } = splitAtLine(files ?? [], policies);
  const ownerPaths = files?.flatMap(pathsOf).filter((path) => needsOwner(path, policies));
  const atLeastOne = withOneReview(policies);
  const isWholeReviewed =
    reviewsMissing(reviewersOf(reviews.filter(({ isWhole }) => isWhole)), authors, atLeastOne) === 0;
  return {
    reviewers,
    reviewsMissing: before.length === 0 && after.length > 0 ? 0 : reviewsMissing(reviewers, authors, policies),
    awaitingOwner: reviews.some(({ actor }) => actor.owner) ? [] : (ownerPaths ?? ["(more files than GitHub lists)"]),
    owed: isWholeReviewed ? [] : after.map(({ path }) => path),
  };
}

export function isCovered({ reviewsMissing, awaitingOwner, owed }: Coverage): boolean {
  return reviewsMissing === 0 && awaitingOwner.length === 0 && owed.length === 0;
}
