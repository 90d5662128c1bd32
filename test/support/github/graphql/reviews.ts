import { placeNow, reviewCommentsOf } from "../model/reviews.js";
import { hasRole } from "../model/roles.js";
import type { Edit, Json, Pull, Reaction, Repo, Review, ReviewComment, Thread } from "../model/state.js";
import { association } from "../payloads/accounts.js";
import { issueUrl } from "../payloads/issues.js";
import { commitNode } from "./git.js";
import { actorNode, connection, ids, type Node, userNode } from "./node.js";

type Written = { body: string | null; created: string; updated: string; edits?: Edit[]; reactions: Reaction[] };

const REACTIONS: Record<string, string> = { "+1": "THUMBS_UP", "-1": "THUMBS_DOWN" };
const reactionName = ({ content }: Reaction) => REACTIONS[content] ?? content.toUpperCase();

/** What issues, reviews and both kinds of comment have in common. */
export function writtenFields(
  repo: Repo,
  login: string,
  { body, created, updated, edits = [], reactions }: Written,
): Node {
  const { world } = repo;
  return {
    ...{ body: body ?? "", createdAt: created, publishedAt: created, updatedAt: updated },
    ...{ isMinimized: false, createdViaEmail: false, lastEditedAt: edits.at(-1)?.at ?? null },
    author: () => actorNode(world, login),
    authorAssociation: () => association(repo, login),
    editor: () => actorNode(world, edits.at(-1)?.login),
    // Newest first. `diff` holds the whole text, and the oldest entry is the text as first written.
    userContentEdits: (page: Json) => {
      const all = edits[0] ? [{ login, at: created, body: edits[0].before }, ...edits] : [];
      return connection(all.reverse(), page, (edit) => ({
        ...{ editedAt: edit.at, createdAt: edit.at, deletedAt: null, diff: edit.body },
        editor: actorNode(world, edit.login),
      }));
    },
    reactions: (args: Json) =>
      connection(
        reactions.filter((each) => !args.content || args.content === reactionName(each)),
        args,
        (each) => ({
          ...ids("Reaction", each.id),
          ...{ content: reactionName(each), createdAt: each.created, user: userNode(world, each.login) },
        }),
      ),
  };
}

function reviewNode(repo: Repo, pull: Pull, review: Review): Node {
  return {
    ...ids("PullRequestReview", review.id),
    ...writtenFields(repo, review.login, review),
    ...{ state: review.state, submittedAt: review.created },
    url: `${issueUrl(repo, pull)}#pullrequestreview-${review.id}`,
    authorCanPushToRepository: () => hasRole(repo, review.login, "write"),
    commit: () => commitNode(repo, review.sha),
    comments: (page: Json) => {
      const comments = reviewCommentsOf(pull).filter((comment) => comment.review === review);
      return connection(comments, page, (comment) => commentNode(repo, comment));
    },
  };
}

function placeFields(repo: Repo, thread: Thread) {
  const { outdated, line, startLine } = placeNow(repo, thread);
  const original = { originalLine: thread.line ?? null, originalStartLine: thread.startLine ?? null };
  return { path: thread.path, outdated, line, startLine, ...original, subjectType: thread.line ? "LINE" : "FILE" };
}

function commentNode(repo: Repo, comment: ReviewComment): Node {
  const { thread, review, replyTo } = comment;
  const place = placeFields(repo, thread);
  return {
    ...ids("PullRequestReviewComment", comment.id),
    ...writtenFields(repo, comment.by.login, comment),
    ...place,
    ...{ state: "SUBMITTED", url: `${issueUrl(repo, thread.pull)}#discussion_r${comment.id}` },
    originalCommit: () => commitNode(repo, thread.sha),
    commit: () => commitNode(repo, place.outdated ? thread.sha : thread.pull.headSha),
    pullRequestReview: () => reviewNode(repo, thread.pull, review),
    replyTo: () => (replyTo && thread.comments.includes(replyTo) ? commentNode(repo, replyTo) : null),
  };
}

export function threadNode(repo: Repo, thread: Thread): Node {
  const { resolved } = thread;
  const place = placeFields(repo, thread);
  return {
    ...ids("PullRequestReviewThread", thread.id),
    ...place,
    ...{ isOutdated: place.outdated, isResolved: Boolean(resolved), isCollapsed: Boolean(resolved), diffSide: "RIGHT" },
    resolutionReason: resolved?.reason ?? null,
    resolvedBy: () => userNode(repo.world, resolved?.login),
    comments: (page: Json) => connection(thread.comments, page, (comment) => commentNode(repo, comment)),
  };
}

/** Of all the kinds of item, only dismissals and changes of base are kept. */
function timeline(repo: Repo, pull: Pull, { itemTypes, since }: Json) {
  const event = (type: string, { id, login, at }: Json) => ({
    ...ids(type, id),
    ...{ createdAt: at, actor: actorNode(repo.world, login) },
  });
  const kinds: Record<string, Node[]> = {
    BASE_REF_CHANGED_EVENT: pull.retargets.map((each) => event("BaseRefChangedEvent", each)),
    REVIEW_DISMISSED_EVENT: pull.dismissals.map((each) => ({
      ...event("ReviewDismissedEvent", each),
      ...{ dismissalMessage: each.message, previousReviewState: each.before },
      review: () => reviewNode(repo, pull, each.review),
    })),
  };
  if (!itemTypes?.every((type: string) => type in kinds))
    throw new Error(`the fake's timeline needs itemTypes, from ${Object.keys(kinds).join(" and ")}`);
  const items: Node[] = itemTypes.flatMap((type: string) => kinds[type]);
  return items
    .filter(({ createdAt }) => !(Date.parse(createdAt) < Date.parse(since)))
    .sort((a, b) => a.databaseId - b.databaseId);
}

export function reviewFields(repo: Repo, pull: Pull): Node {
  const list = (reviews: Review[], page: Json) => connection(reviews, page, (each) => reviewNode(repo, pull, each));
  const lastOfEach = (reviews: Review[]) => [...new Map(reviews.map((each) => [each.login, each])).values()];
  return {
    reviewThreads: (page: Json) => connection(pull.threads, page, (thread) => threadNode(repo, thread)),
    reviews: ({ states, author, ...page }: Json) =>
      list(
        pull.reviews.filter(({ state, login }) => (!states || states.includes(state)) && (author ?? login) === login),
        page,
      ),
    latestReviews: (page: Json) => list(lastOfEach(pull.reviews), page),
    timelineItems: (args: Json) => connection(timeline(repo, pull, args), args, (item) => item),
  };
}
