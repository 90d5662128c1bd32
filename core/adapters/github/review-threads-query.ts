/** REST says neither who resolved a thread nor who edited a comment. */
export const DISCUSSION_QUERY: string = `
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

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
  nodes: T[];
}

export interface Who {
  __typename?: string;
  login: string;
  databaseId?: number;
}

export interface PostNode {
  fullDatabaseId: string;
  url: string;
  body: string;
  createdAt: string;
  lastEditedAt: string | null;
  author: Who | null;
  editor: Who | null;
  edits?: Page<{ editor: Who | null }> | null;
}

export interface ThreadNode {
  path: string;
  line: number | null;
  originalLine: number | null;
  isOutdated: boolean;
  isResolved: boolean;
  resolvedBy: Who | null;
  first: {
    nodes: (PostNode & {
      originalCommit: { oid: string } | null;
      pullRequestReview: { fullDatabaseId: string } | null;
    })[];
  };
  replies: { nodes: PostNode[] };
}

export interface DiscussionAnswer {
  repository: {
    pullRequest: {
      threads?: Page<ThreadNode>;
      reviews?: Page<PostNode & { state: string; submittedAt: string | null; commit: { oid: string } | null }>;
      comments?: Page<PostNode>;
    };
  };
}
