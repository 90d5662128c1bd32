import { diffArrays } from "diff";
import { pullJson } from "../payloads/pulls.js";
import { reviewCommentJson, reviewJson, reviewThreadJson } from "../payloads/reviews.js";
import { emit } from "./emit.js";
import { checkComment, rewrite } from "./issues.js";
import { was } from "./lags.js";
import { refuse } from "./refusal.js";
import type { Actor, Json, Pull, Repo, Review, ReviewComment, Thread } from "./state.js";

/** With no line, the comment is on the whole file. */
export type Inline = { path: string; line?: number; startLine?: number; body: string };
export type NewReview = { state: string; body?: string; sha?: string; comments?: Inline[] };

export const reviewCommentsOf = (pull: Pull) =>
  pull.threads.flatMap(({ comments }) => comments).sort((a, b) => a.id - b.id);

function announce(repo: Repo, by: Actor, pull: Pull, name: string, facts: () => Json) {
  emit(repo, by, name, () => ({ ...facts(), pull_request: pullJson(repo, pull) }));
}

function announceReview(repo: Repo, by: Actor, pull: Pull, review: Review, action: string, changes?: Json) {
  repo.world.touch(pull);
  // Webhooks spell the state in lower case, the REST API in upper.
  const shown = () => ({ ...reviewJson(repo, pull, review), state: review.state.toLowerCase() });
  announce(repo, by, pull, "pull_request_review", () => ({ action, changes, review: shown() }));
}

function announceComment(repo: Repo, by: Actor, comment: ReviewComment, action: string, changes?: Json) {
  const { pull } = comment.thread;
  repo.world.touch(pull);
  const facts = () => ({ action, changes, comment: reviewCommentJson(repo, comment) });
  announce(repo, by, pull, "pull_request_review_comment", facts);
}

const mayLag = ({ world }: Repo, pull: Pull, item: object, ...fields: string[]) =>
  world.lags.note("reviews", pull.number, () => was(item, ...fields));

function newComment({ world }: Repo, by: Actor, thread: Thread, review: Review, body: string) {
  const comment = { ...world.stamp(), id: world.nextId(), thread, review, by, body, reactions: [] };
  thread.comments = [...thread.comments, Object.assign(comment, { replyTo: thread.comments[0] })];
  return comment;
}

export function addReview(repo: Repo, by: Actor, pull: Pull, spec: NewReview) {
  const { state, body = "", sha = pull.headSha, comments = [] } = spec;
  if (by.login === pull.by.login && state !== "COMMENTED")
    refuse(422, "Can not approve or request changes on your own pull request");
  for (const comment of comments) checkComment(comment.body);
  mayLag(repo, pull, pull, "reviews", "threads");
  const { world } = repo;
  const review: Review = { ...world.stamp(), id: world.nextId(), login: by.login, state, body, sha, reactions: [] };
  pull.reviews = [...pull.reviews, review];
  const written = comments.map(({ body, ...place }) => {
    const thread: Thread = { id: world.nextId(), pull, sha, ...place, comments: [] };
    pull.threads = [...pull.threads, thread];
    return newComment(repo, by, thread, review, body);
  });
  announceReview(repo, by, pull, review, "submitted");
  for (const comment of written) announceComment(repo, by, comment, "created");
  return review;
}

/** A reply comes with a review of its own, which has no text. */
export function addReply(repo: Repo, by: Actor, thread: Thread, body: string) {
  checkComment(body);
  const review = addReview(repo, by, thread.pull, { state: "COMMENTED" });
  mayLag(repo, thread.pull, thread, "comments");
  const comment = newComment(repo, by, thread, review, body);
  announceComment(repo, by, comment, "created");
  return comment;
}

export function editReview(repo: Repo, by: Actor, pull: Pull, review: Review, body: string) {
  mayLag(repo, pull, review, "body", "edits", "updated");
  announceReview(repo, by, pull, review, "edited", rewrite(repo, by, review, body));
}

export function dismissReview(repo: Repo, by: Actor, pull: Pull, review: Review, message: string) {
  if (!["APPROVED", "CHANGES_REQUESTED"].includes(review.state))
    refuse(422, `Can not dismiss a ${review.state.toLowerCase()} pull request review`);
  mayLag(repo, pull, review, "state");
  mayLag(repo, pull, pull, "dismissals");
  const event = { id: repo.world.nextId(), login: by.login, at: repo.world.clock.iso() };
  pull.dismissals = [...pull.dismissals, { ...event, review, message, before: review.state }];
  review.state = "DISMISSED";
  announceReview(repo, by, pull, review, "dismissed");
}

export function editReviewComment(repo: Repo, by: Actor, comment: ReviewComment, body: string) {
  checkComment(body);
  mayLag(repo, comment.thread.pull, comment, "body", "edits", "updated");
  announceComment(repo, by, comment, "edited", rewrite(repo, by, comment, body));
}

/** A thread goes with its last comment. */
export function deleteReviewComment(repo: Repo, by: Actor, comment: ReviewComment) {
  const { thread } = comment;
  thread.comments = thread.comments.filter((other) => other !== comment);
  thread.pull.threads = thread.pull.threads.filter(({ comments }) => comments.length > 0);
  announceComment(repo, by, comment, "deleted");
}

/** Nothing says that this changes the pull request's `updated_at`, so here it does not. */
export function setResolved(repo: Repo, by: Actor, thread: Thread, resolved: Thread["resolved"]) {
  if (Boolean(thread.resolved) === Boolean(resolved)) return;
  mayLag(repo, thread.pull, thread, "resolved");
  thread.resolved = resolved;
  const facts = () => ({ action: resolved ? "resolved" : "unresolved", thread: reviewThreadJson(repo, thread) });
  announce(repo, by, thread.pull, "pull_request_review_thread", facts);
}

/** A thread moves with its lines, and is outdated once a push changes one of them. */
export function placeNow({ git }: Repo, { pull, path, sha, line, startLine }: Thread) {
  const [then, now] = [sha, pull.headSha].map((commit) => git.entry(git.commit(commit).tree, path)?.sha);
  if (then === now) return { outdated: false, line: line ?? null, startLine: startLine ?? null };
  const lines = (blob = "") => git.blobs.get(blob)?.toString().split("\n") ?? [];
  let [read, written] = [0, 0];
  for (const { added, removed, count } of line ? diffArrays(lines(then), lines(now)) : []) {
    if (line && !added && !removed && read < (startLine ?? line) && line <= read + count)
      return { outdated: false, line: line + written - read, startLine: startLine ? startLine + written - read : null };
    if (!added) read += count;
    if (!removed) written += count;
  }
  return { outdated: true, line: null, startLine: null };
}
