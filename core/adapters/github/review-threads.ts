import { Failure } from "../../base/failure.js";
import type { Discussion, Post, ReviewThread, ReviewThreads } from "../../ports/review-threads.js";
import { type ActorNode, accountOfActor } from "./account.js";
import type { Api } from "./api.js";
import type { Page } from "./graphql.js";

/** REST says neither who resolved a thread nor who edited a comment. */
const DISCUSSION = `
  query Discussion(
    $owner: String!, $repo: String!, $number: Int!,
    $threads: Boolean = true, $reviews: Boolean = true, $comments: Boolean = true,
    $threadsAfter: String, $reviewsAfter: String, $commentsAfter: String
  ) {
    repository(owner: $owner, name: $repo) {
      pullRequest(number: $number) {
        threads: reviewThreads(first: 100, after: $threadsAfter) @include(if: $threads) {
          pageInfo { hasNextPage endCursor }
          nodes {
            path line originalLine isOutdated isResolved
            resolvedBy { login databaseId }
            first: comments(first: 1) {
              nodes { fullDatabaseId url ...Text ...Edits originalCommit { oid } pullRequestReview { fullDatabaseId } }
            }
            replies: comments(last: 10) { nodes { fullDatabaseId url ...Text } }
          }
        }
        reviews(first: 100, after: $reviewsAfter) @include(if: $reviews) {
          pageInfo { hasNextPage endCursor }
          nodes { fullDatabaseId url ...Text ...Edits state submittedAt commit { oid } }
        }
        comments(first: 100, after: $commentsAfter) @include(if: $comments) {
          pageInfo { hasNextPage endCursor }
          nodes { fullDatabaseId url ...Text }
        }
      }
    }
  }
  fragment Who on Actor { __typename login ... on Bot { databaseId } ... on User { databaseId } }
  fragment Text on Comment { body createdAt lastEditedAt author { ...Who } editor { ...Who } }
  fragment Edits on Comment { edits: userContentEdits(first: 20) { pageInfo { hasNextPage } nodes { editor { ...Who } } } }
`;

interface PostNode {
  fullDatabaseId: string;
  url: string;
  body: string;
  createdAt: string;
  lastEditedAt: string | null;
  author: ActorNode | null;
  editor: ActorNode | null;
  edits?: Page<{ editor: ActorNode | null }> | null;
}

type OpeningNode = { originalCommit: { oid: string } | null; pullRequestReview: { fullDatabaseId: string } | null };
type ReviewNode = PostNode & { state: string; submittedAt: string | null; commit: { oid: string } | null };

interface ThreadNode {
  path: string;
  line: number | null;
  originalLine: number | null;
  isOutdated: boolean;
  isResolved: boolean;
  resolvedBy: ActorNode | null;
  first: { nodes: (PostNode & OpeningNode)[] };
  replies: { nodes: PostNode[] };
}

type Answer = { pullRequest: { threads?: Page<ThreadNode>; reviews?: Page<ReviewNode>; comments?: Page<PostNode> } };

/** 3,000 each of threads, reviews and comments. */
const MAX_PAGES = 30;

export function reviewThreadsOf(api: Api): ReviewThreads {
  return {
    discussion: (number) => readDiscussion(api, number),

    checkBy: async (commit, name, login) => {
      const runs = await api.fresh(
        `check by ${login}`,
        api.rest.checks.listForRef,
        { ref: commit, check_name: name },
        ({ check_runs }) =>
          check_runs
            .filter(({ app, status }) => `${app?.slug}[bot]` === login && status === "completed")
            .sort((a, b) => b.id - a.id)
            .map(({ id, html_url, output, completed_at }) => ({
              id: String(id),
              url: html_url ?? "",
              account: { login, isBot: true },
              body: [output.title, output.summary, output.text].join("\n").replace(/\r\n?/g, "\n"),
              at: completed_at ?? "",
              isEditedByOthers: false,
            })),
      );
      return runs[0] ?? null;
    },
  };
}

/** One call reads a page of all three lists. Later calls ask only for the lists that have more. */
async function readDiscussion(api: Api, number: number): Promise<Discussion> {
  const found: Discussion = { threads: [], reviews: [], comments: [] };
  let paging: Record<string, unknown> = {};
  for (let page = 0; page < MAX_PAGES; page += 1) {
    const { pullRequest } = await api.queryRepository<Answer>(DISCUSSION, { number, ...paging });
    const { threads, reviews, comments } = pullRequest;
    found.threads.push(...(threads?.nodes.flatMap(threadOf) ?? []));
    found.comments.push(...(comments?.nodes.map(postOf) ?? []));
    for (const review of reviews?.nodes ?? []) {
      const { state, commit, submittedAt } = review;
      if (submittedAt) found.reviews.push({ ...postOf(review), state, commit: commit?.oid ?? null, submittedAt });
    }

    const lists = Object.entries({ threads, reviews, comments });
    if (!lists.some(([, list]) => list?.pageInfo.hasNextPage)) return found;
    paging = Object.fromEntries(
      lists.flatMap(([name, list]) => [
        [name, list?.pageInfo.hasNextPage ?? false],
        [`${name}After`, list?.pageInfo.endCursor],
      ]),
    );
  }
  throw new Failure(
    "limit",
    `the pull request has more than ${MAX_PAGES * 100} threads, reviews or comments, so its review bots cannot be read`,
    "open a new pull request from the same branch",
  );
}

function threadOf(thread: ThreadNode): ReviewThread | [] {
  const [opening] = thread.first.nodes;
  if (!opening) return [];
  const resolver = thread.resolvedBy ? accountOfActor(thread.resolvedBy) : "unknown";
  return {
    first: postOf(opening),
    replies: thread.replies.nodes.map(postOf).filter(({ id }) => id !== String(opening.fullDatabaseId)),
    reviewId: opening.pullRequestReview && String(opening.pullRequestReview.fullDatabaseId),
    commit: opening.originalCommit?.oid ?? null,
    path: thread.path,
    line: thread.line ?? thread.originalLine,
    isOutdated: thread.isOutdated,
    resolvedBy: thread.isResolved ? resolver : null,
  };
}

function postOf({ fullDatabaseId, url, author, editor, body, createdAt, lastEditedAt, edits }: PostNode): Post {
  const account = accountOfActor(author);
  const editors = [...(lastEditedAt ? [editor] : []), ...(edits?.nodes.map((edit) => edit.editor) ?? [])];
  return {
    id: String(fullDatabaseId),
    url,
    account,
    body: body.replace(/\r\n?/g, "\n"),
    at: lastEditedAt ?? createdAt,
    isEditedByOthers:
      Boolean(edits?.pageInfo.hasNextPage) || editors.some((one) => !one || one.databaseId !== account.id),
  };
}
