import { dig } from "../../base/documents/conform.js";
import { latestOf } from "../../base/times.js";
import type { Dismissal, Pulls } from "../../ports/pulls.js";
import { accountOf } from "./account.js";
import type { Api } from "./api.js";

/** The reads of GitHub's own reviews on a pull request. */
export function reviewsOf(api: Api): Pick<Pulls, "reviews" | "inlineComments" | "events"> {
  const { issues, pulls } = api.rest;
  return {
    reviews: (number) =>
      api.pages("reviews", pulls.listReviews, { pull_number: number }, (page) =>
        page
          // A person's token also sees that person's draft.
          .filter(({ state }) => state !== "PENDING")
          .map(({ id, submitted_at, user, state, commit_id, body, html_url }) => ({
            id,
            at: submitted_at ?? "",
            account: accountOf(user),
            state,
            commit: commit_id,
            body,
            url: html_url,
          })),
      ),

    inlineComments: (number) =>
      api.pages("inline comments", pulls.listReviewComments, { pull_number: number }, (page) =>
        page.map((comment) => ({
          id: comment.id,
          reviewId: comment.pull_request_review_id,
          account: accountOf(comment.user),
          body: comment.body,
          createdAt: comment.created_at,
          updatedAt: comment.updated_at,
          path: comment.path,
          line: comment.line ?? comment.original_line ?? null,
          url: comment.html_url,
        })),
      ),

    events: async (number) => {
      const events = await api.pages("issue events", issues.listEvents, { issue_number: number }, (page) =>
        page.map((event) => {
          const [at, reviewId] = [event.created_at, dig(event, "dismissed_review", "review_id")];
          const wasApproval = dig(event, "dismissed_review", "state") === "approved";
          const dismissals: Dismissal[] =
            typeof reviewId === "number" ? [{ reviewId, account: accountOf(event.actor), at, wasApproval }] : [];
          return { retargets: event.event === "base_ref_changed" ? [at] : [], dismissals };
        }),
      );
      const retargetedAt = latestOf(events.flatMap((event) => event.retargets));
      return { retargetedAt, dismissals: events.flatMap((event) => event.dismissals) };
    },
  };
}
