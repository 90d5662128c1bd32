import { Failure } from "../../../base/failure.js";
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
  const stop = (message: string, ...waysOut: string[]): Failure => new Failure("review", message, waysOut.join("\n"));
  const names = (actors: readonly Actor[]): string => [...actors.flatMap(({ seats }) => seats), "@<login>"].join(" | ");

  const blocking = findingsOf(record, reviewContext).findings.filter(blocks);
  if (blocking.length > 0) {
    const ids = blocking.map(({ id }) => id).join(" ");
    const closers = distinctSeats(policy).filter((voice) => blocking.some((finding) => mayClose(voice, finding)));
    return stop(
      `${counted(blocking.length, "blocking finding")} open: ${blocking.map(({ id, title }) => `${id} ${title}`).join("; ")}`,
      "to revise it: teamgate round reopen, commit, teamgate round integrate, and a new review",
      `once it is addressed: teamgate round finding close ${ids} --as <${names(closers)}> --reason <text>`,
      `an author who disagrees: teamgate round finding decline ${ids} --as <seat> --reason <text>`,
      `an owner, to go on with it open: teamgate round finding accept ${ids} --as @<login> --reason <text>`,
    );
  }
  if (record.refusedReviews.length > 0) {
    const who = record.refusedReviews.map(({ actor }) => actor);
    const resend = `resend it: teamgate review --as ${who[0]?.seats[0] ?? `@${who[0]?.login}`} --findings <file>`;
    return stop(`the findings of ${[...new Set(who.map(nameOf))].join(", ")} could not be read`, resend);
  }
  const reviewers = reviewersIn(reviewContext);
  const missing = reviewsMissing(reviewers, authors, policies);
  if (missing === 0) return null;
  const { seats, suffice } = possibleReviewers(reviewers, authors, underPolicies(policy, policies));
  const lab = policies["review-lab"] === "other" ? ", from another lab than each commit's signer" : "";
  return stop(
    `${reviewContext.change.head} needs ${counted(missing, "more review")} by a non-author${lab}`,
    `teamgate review --as <${names(seats)}> [--findings <file>]`,
    ...(suffice ? [] : ["the team's seats are not enough: a person reviews, or the team file or review-lab changes"]),
  );
}
