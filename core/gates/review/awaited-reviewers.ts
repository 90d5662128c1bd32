import type { PullContext } from "../../context/pull-context.js";
import { isAuthor } from "../../context/rules/authors.js";
import type { Actor } from "../../ledger/events.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { currentApprovals } from "./approvals.js";

/**
 * Those who must resend a refused review. An author, or an account that spoke as nobody, could not have reviewed, so
 * the gate waits for them only until an owner or an independent reviewer has reviewed or approved since.
 */
export async function awaitedReviewers(pr: PullContext, record: ThreadRecord): Promise<Actor[]> {
  const { refusedReviews, reviews } = record;
  const authors = await pr.authors(record);
  const couldReview = ({ actor }: { actor: Actor }): boolean =>
    actor.owner || (actor.as !== "account" && !isAuthor(actor, authors));
  if (refusedReviews.every(couldReview)) return refusedReviews.map(({ actor }) => actor);

  const given = [...reviews.filter(({ commit, change }) => commit === change.head), ...(await currentApprovals(pr))];
  const independent = given.filter((review) => ["seat", "person"].includes(review.actor.as) && couldReview(review));
  return refusedReviews
    .filter((refused) => couldReview(refused) || !independent.some(({ at }) => Date.parse(at) > Date.parse(refused.at)))
    .map(({ actor }) => actor);
}
