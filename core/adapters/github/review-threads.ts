import { Failure } from "../../base/failure.js";
import type { Account } from "../../policy/commenter.js";
import type { Discussion, Post, ReviewThread, ReviewThreads } from "../../ports/review-threads.js";
import type { Api } from "./api.js";
import {
  DISCUSSION_QUERY,
  type DiscussionAnswer,
  type PostNode,
  type ThreadNode,
  type Who,
} from "./review-threads-query.js";

/** 3,000 each of threads, reviews and comments. */
const MAX_PAGES = 30;

export function reviewThreadsOf(api: Api): ReviewThreads {
  return {
    discussion: (number) => readDiscussion(api, number),

    checkBy: async (commit, name, login) => {
      const runs = await api.fresh(
        `check ${name} by ${login} on ${commit}`,
        (where) => api.rest.checks.listForRef({ ...where, ref: commit, check_name: name }),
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
    const { owner, repo } = api.where;
    const answer = await api.graphql<DiscussionAnswer>(DISCUSSION_QUERY, { owner, repo, number, ...paging });
    const { threads, reviews, comments } = answer.repository.pullRequest;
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

function threadOf({
  first,
  replies,
  path,
  line,
  originalLine,
  isOutdated,
  isResolved,
  resolvedBy,
}: ThreadNode): ReviewThread[] {
  const [opening] = first.nodes;
  if (!opening) return [];
  return [
    {
      first: postOf(opening),
      replies: replies.nodes.map(postOf).filter(({ id }) => id !== String(opening.fullDatabaseId)),
      reviewId: opening.pullRequestReview && String(opening.pullRequestReview.fullDatabaseId),
      commit: opening.originalCommit?.oid ?? null,
      path,
      line: line ?? originalLine,
      isOutdated,
      resolvedBy: isResolved ? (resolvedBy ? accountOf(resolvedBy) : "unknown") : null,
    },
  ];
}

function postOf({ fullDatabaseId, url, author, editor, body, createdAt, lastEditedAt, edits }: PostNode): Post {
  const account = accountOf(author);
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

/** GraphQL leaves `[bot]` off a bot's login, except in fields such as `resolvedBy`, whose type is `User`. */
function accountOf(who: Who | null): Account {
  const login = `${who?.login.toLowerCase() ?? "ghost"}${who?.__typename === "Bot" ? "[bot]" : ""}`;
  return { login, id: who?.databaseId, isBot: login.endsWith("[bot]") };
}
