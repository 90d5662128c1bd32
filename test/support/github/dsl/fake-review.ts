import { react } from "../model/issues.js";
import { found } from "../model/refusal.js";
import {
  addReply,
  deleteReviewComment,
  dismissReview,
  editReview,
  editReviewComment,
  placeNow,
  setResolved,
} from "../model/reviews.js";
import type { Pull, Repo, Review, ReviewComment, Thread } from "../model/state.js";
import { nodeId } from "../payloads/accounts.js";
import { acting } from "./commit-spec.js";

function fakeReviewComment(repo: Repo, comment: ReviewComment) {
  return {
    id: comment.id,
    get by() {
      return comment.by.login;
    },
    get body() {
      return comment.body;
    },
    get reactions() {
      return comment.reactions.map(({ content }) => content);
    },
    edit: (body: string, by = comment.by.login) => editReviewComment(repo, acting(repo, by), comment, body),
    delete: (by = comment.by.login) => deleteReviewComment(repo, acting(repo, by), comment),
    react: (by: string, content: string) => void react(repo, acting(repo, by), comment, content),
  };
}

export function fakeThread(repo: Repo, thread: Thread) {
  return {
    /** GraphQL's id. */
    id: nodeId("PullRequestReviewThread", thread.id),
    path: thread.path,
    get comments() {
      return thread.comments.map((comment) => fakeReviewComment(repo, comment));
    },
    /** The first comment. */
    get comment() {
      return found(this.comments[0]);
    },
    get resolved() {
      return thread.resolved !== undefined;
    },
    get outdated() {
      return placeNow(repo, thread).outdated;
    },
    reply: (by: string, body: string) => fakeReviewComment(repo, addReply(repo, acting(repo, by), thread, body)),
    /** With `unnamed`, `resolvedBy` is null, as it may be when an App resolves. */
    resolve: (by: string, { unnamed = false } = {}) =>
      setResolved(repo, acting(repo, by), thread, { login: unnamed ? undefined : by }),
    unresolve: (by: string) => setResolved(repo, acting(repo, by), thread, undefined),
  };
}

export function fakeReview(repo: Repo, pull: Pull, review: Review) {
  const threads = pull.threads.filter(({ comments }) => comments[0]?.review === review);
  return {
    id: review.id,
    threads: threads.map((thread) => fakeThread(repo, thread)),
    edit: (body: string, by = review.login) => editReview(repo, acting(repo, by), pull, review, body),
    dismiss: (by = "maintainer", message = "No longer applies") =>
      dismissReview(repo, acting(repo, by), pull, review, message),
  };
}
