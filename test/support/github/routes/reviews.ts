import { type Request, route } from "../http/route.js";
import { found, refuse } from "../model/refusal.js";
import {
  addReply,
  addReview,
  deleteReviewComment,
  dismissReview,
  editReview,
  editReviewComment,
  type Inline,
  reviewCommentsOf,
} from "../model/reviews.js";
import { type Json, pullsOf, type ReviewComment, user } from "../model/state.js";
import { contentsOf } from "../payloads/pulls.js";
import { reviewCommentJson, reviewJson } from "../payloads/reviews.js";
import { editable, reactionRoutes } from "./issues.js";
import { sorted } from "./listing.js";
import { pullIn } from "./pulls.js";

const [READ, WRITE] = ["pull_requests:read", "pull_requests:write"];
const STATES: Record<string, string> = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED" };
const REVIEW = "~/pulls/{pull_number}/reviews/{review_id}";
const COMMENT = "~/pulls/comments/{comment_id}";

const reviewIn = (r: Request) => found(pullIn(r).reviews.find(({ id }) => id === Number(r.params.review_id)));
const allComments = ({ repo }: Request) => pullsOf(repo).flatMap(reviewCommentsOf);
const commentIn = (r: Request, wanted = r.params.comment_id) =>
  found(allComments(r).find(({ id }) => id === Number(wanted)));
const shownReview = (r: Request) => reviewJson(r.repo, pullIn(r), reviewIn(r));

const listComments = ({ repo, query, page }: Request, comments: ReviewComment[]) =>
  page(sorted(comments, query, "asc")).map((comment) => reviewCommentJson(repo, comment));

function inline(request: Request, { path, line, start_line, body }: Json): Inline {
  if (!contentsOf(request.repo, pullIn(request)).files.some((file) => file.path === path))
    refuse(422, "Validation Failed: Path could not be resolved");
  return { path, line, startLine: start_line, body };
}

function createReview(request: Request) {
  const { event, body, commit_id: sha, comments = [] } = request.body;
  const spec = { state: STATES[event] ?? "COMMENTED", body, sha };
  const inlines = comments.map((each: Json) => inline(request, each));
  const review = addReview(request.repo, request.by, pullIn(request), { ...spec, comments: inlines });
  return reviewJson(request.repo, pullIn(request), review);
}

const reply = (r: Request, to: string) =>
  reviewCommentJson(r.repo, addReply(r.repo, r.by, commentIn(r, to).thread, r.body.body));

function createComment(request: Request) {
  const { repo, by, body } = request;
  if (body.in_reply_to) return reply(request, body.in_reply_to);
  const pull = pullIn(request);
  addReview(repo, by, pull, { state: "COMMENTED", sha: body.commit_id, comments: [inline(request, body)] });
  return reviewCommentJson(repo, found(reviewCommentsOf(pull).at(-1)));
}

function updateReview(request: Request) {
  const review = reviewIn(request);
  editable(request, { by: user(review.login) });
  editReview(request.repo, request.by, pullIn(request), review, request.body.body);
  return shownReview(request);
}

function updateComment(request: Request) {
  editReviewComment(request.repo, request.by, editable(request, commentIn(request)), request.body.body);
  return reviewCommentJson(request.repo, commentIn(request));
}

export const reviewRoutes = [
  route("GET ~/pulls/{pull_number}/reviews", READ, (r) =>
    r.page(pullIn(r).reviews).map((review) => reviewJson(r.repo, pullIn(r), review)),
  ),
  route("POST ~/pulls/{pull_number}/reviews", WRITE, createReview, "read"),
  route(`GET ${REVIEW}`, READ, shownReview),
  route(`PUT ${REVIEW}`, WRITE, updateReview, "read"),
  route(`PUT ${REVIEW}/dismissals`, WRITE, (r) => {
    dismissReview(r.repo, r.by, pullIn(r), reviewIn(r), r.body.message);
    return shownReview(r);
  }),
  route(`GET ${REVIEW}/comments`, READ, (r) => {
    const comments = reviewCommentsOf(pullIn(r)).filter(({ review }) => review === reviewIn(r));
    return listComments(r, comments);
  }),
  route("GET ~/pulls/comments", READ, (r) => listComments(r, allComments(r))),
  route("GET ~/pulls/{pull_number}/comments", READ, (r) => listComments(r, reviewCommentsOf(pullIn(r)))),
  route("POST ~/pulls/{pull_number}/comments", WRITE, createComment, "read"),
  route(
    "POST ~/pulls/{pull_number}/comments/{comment_id}/replies",
    WRITE,
    (r) => reply(r, r.params.comment_id),
    "read",
  ),
  route(`GET ${COMMENT}`, READ, (r) => reviewCommentJson(r.repo, commentIn(r))),
  route(`PATCH ${COMMENT}`, WRITE, updateComment, "read"),
  route(`DELETE ${COMMENT}`, WRITE, (r) => deleteReviewComment(r.repo, r.by, editable(r, commentIn(r))), "read"),
  ...reactionRoutes(COMMENT, "pull_requests", commentIn),
];
