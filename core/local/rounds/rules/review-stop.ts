import type { Failure } from "../../../base/failure.js";
import { unique } from "../../../base/lists.js";
import { counted } from "../../../base/strings.js";
import { blocks, mayClose } from "../../../gates/review/rules/findings.js";
import {
  distinctReviewers,
  distinctSeats,
  possibleReviewers,
  reviewsMissing,
} from "../../../gates/review/rules/reviewers.js";
import type { Actor } from "../../../ledger/events.js";
import { nameOf } from "../../../policy/actor.js";
import { type Policy, underPolicies } from "../../../policy/policy.js";
import { cannotClose, HOW_TO_REVISE } from "./close-advice.js";
import type { RoundReview } from "./review-rules.js";

export function reviewersIn({ record, isCurrent, authors }: RoundReview): Actor[] {
  const actors = record.reviews.filter(({ change }) => isCurrent(change, "reviewed")).map(({ actor }) => actor);
  return distinctReviewers(actors, authors);
}

/** A failure that says why the review blocks the close and how to fix that. Null if it does not block. */
export function reviewStop(review: RoundReview, policy: Policy): Failure | null {
  const { record, authors, policies, change } = review;
  const blocking = review.findings.filter(blocks);
  if (blocking.length > 0) {
    const ids = blocking.map(({ id }) => id).join(" ");
    const closers = distinctSeats(policy).filter((voice) => blocking.some((finding) => mayClose(voice, finding)));
    const titles = blocking.map(({ id, title }) => `${id} ${title}`).join("; ");
    return cannotClose(
      `${counted(blocking.length, "blocking finding is", "blocking findings are")} open: ${titles}`,
      HOW_TO_REVISE,
      `once it is fixed, ask ${anyOf(closers)} to run teamgate round finding close ${ids} --as <their name> --reason <why>`,
      `an author who disagrees runs teamgate round finding decline ${ids} --as <seat> --reason <why>`,
      `an owner can let the round close anyway, with teamgate round finding accept ${ids} --as @<login> --reason <why>`,
    );
  }
  if (record.refusedReviews.length > 0) {
    const who = record.refusedReviews.map(({ actor }) => actor);
    const resend = `correct the findings file, then run teamgate review --as ${who[0]?.seats[0] ?? `@${who[0]?.login}`} --findings <file>`;
    return cannotClose(`the findings of ${unique(who.map(nameOf)).join(", ")} could not be read`, resend);
  }
  const reviewers = reviewersIn(review);
  const missing = reviewsMissing(reviewers, authors, policies);
  if (missing === 0) return null;
  const { seats, suffice } = possibleReviewers(reviewers, authors, underPolicies(policy, policies));
  const tooFew = "the team has too few seats that may review this, so ask a person, or add a seat to the team file";
  const lab = policies["review-lab"] === "other" ? " and is from a different lab than the authors" : "";
  return cannotClose(
    `${change.head} needs ${counted(missing, "more review")} by someone who did not write it${lab}`,
    `ask ${anyOf(seats)} to run teamgate review --as <their name>, with --findings <file> if they find problems`,
    ...(suffice ? [] : [tooFew]),
  );
}

function anyOf(actors: readonly Actor[]): string {
  const seats = actors.flatMap((actor) => actor.seats).join(", ");
  return `${seats && `${seats} or `}a person (as @login)`;
}
