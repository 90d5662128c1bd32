import type { Failure } from "../../../base/failure.js";
import { counted } from "../../../base/strings.js";
import type { ReviewContext } from "../../../gates/review/rules/command-events.js";
import { blocks, findingsOf, mayClose } from "../../../gates/review/rules/findings.js";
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

export function reviewersIn({ record, isCurrent, authors }: ReviewContext): Actor[] {
  const current = record.reviews.filter(({ change }) => isCurrent(change, "reviewed"));
  return distinctReviewers(
    current.map(({ actor }) => actor),
    authors,
  );
}

/** A failure that says why the review blocks the close and how to fix that. Null if it does not block. */
export function reviewStop(reviewContext: ReviewContext, policy: Policy): Failure | null {
  const { record, authors, policies } = reviewContext;
  const names = (actors: readonly Actor[]): string => [...actors.flatMap(({ seats }) => seats), "@<login>"].join(" | ");

  const blocking = findingsOf(record, reviewContext).findings.filter(blocks);
  if (blocking.length > 0) {
    const ids = blocking.map(({ id }) => id).join(" ");
    const closers = distinctSeats(policy).filter((voice) => blocking.some((finding) => mayClose(voice, finding)));
    return cannotClose(
      `the round has ${counted(blocking.length, "blocking finding")}: ${blocking.map(({ id, title }) => `${id} ${title}`).join("; ")}`,
      HOW_TO_REVISE,
      `once it is fixed, a reviewer runs teamgate round finding close ${ids} --as <${names(closers)}> --reason <why>`,
      `an author who disagrees runs teamgate round finding decline ${ids} --as <seat> --reason <why>`,
      `an owner can let the round close anyway, with teamgate round finding accept ${ids} --as @<login> --reason <why>`,
    );
  }
  if (record.refusedReviews.length > 0) {
    const who = record.refusedReviews.map(({ actor }) => actor);
    const resend = `correct the findings file, then run teamgate review --as ${who[0]?.seats[0] ?? `@${who[0]?.login}`} --findings <file>`;
    return cannotClose(`the findings of ${[...new Set(who.map(nameOf))].join(", ")} could not be read`, resend);
  }
  const reviewers = reviewersIn(reviewContext);
  const missing = reviewsMissing(reviewers, authors, policies);
  if (missing === 0) return null;
  const { seats, suffice } = possibleReviewers(reviewers, authors, underPolicies(policy, policies));
  const tooFew = "the team has too few seats that may review this, so ask a person, or add a seat to the team file";
  const lab = policies["review-lab"] === "other" ? " and is from a different lab than the authors" : "";
  return cannotClose(
    `${reviewContext.change.head} needs ${counted(missing, "more review")} by someone who did not write it${lab}`,
    `have a reviewer run teamgate review --as <${names(seats)}>, adding --findings <file> if it found problems`,
    ...(suffice ? [] : [tooFew]),
  );
}
