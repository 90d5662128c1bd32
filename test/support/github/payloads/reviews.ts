import { placeNow } from "../model/reviews.js";
import type { Pull, Repo, Review, ReviewComment, Thread } from "../model/state.js";
import { apiUrl, association, COPILOT_REVIEWER, nodeId, userJson } from "./accounts.js";
import { issueUrl, reactionCounts } from "./issues.js";

export function reviewJson(repo: Repo, pull: Pull, { id, login, state, body, sha, created }: Review) {
  return {
    ...{ id, node_id: nodeId("PullRequestReview", id), state, body, commit_id: sha, submitted_at: created },
    ...{ user: userJson(repo.world, login), author_association: association(repo, login) },
    html_url: `${issueUrl(repo, pull)}#pullrequestreview-${id}`,
  };
}

export function reviewCommentJson(repo: Repo, comment: ReviewComment) {
  const { id, thread, by, body } = comment;
  const { outdated, line, startLine } = placeNow(repo, thread);
  const user = userJson(repo.world, by.login);
  return {
    ...{ id, node_id: nodeId("PullRequestReviewComment", id), body, path: thread.path },
    ...{ pull_request_review_id: comment.review.id, in_reply_to_id: comment.replyTo?.id },
    ...{ commit_id: outdated ? thread.sha : thread.pull.headSha, original_commit_id: thread.sha },
    ...{ line: line ?? undefined, original_line: thread.line, side: "RIGHT" },
    ...{ start_line: startLine, original_start_line: thread.startLine ?? null },
    ...{ subject_type: thread.line ? "line" : "file", created_at: comment.created, updated_at: comment.updated },
    // Copilot's inline comments go by another login than its reviews.
    user: by.login === COPILOT_REVIEWER ? { ...user, login: "Copilot" } : user,
    author_association: association(repo, by.login),
    reactions: reactionCounts(comment.reactions),
    url: apiUrl(repo, `/pulls/comments/${id}`),
    pull_request_url: apiUrl(repo, `/pulls/${thread.pull.number}`),
    html_url: `${issueUrl(repo, thread.pull)}#discussion_r${id}`,
  };
}

export const reviewThreadJson = (repo: Repo, { id, comments }: Thread) => ({
  node_id: nodeId("PullRequestReviewThread", id),
  comments: comments.map((comment) => reviewCommentJson(repo, comment)),
});
