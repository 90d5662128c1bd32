import { LEDGER_ANCHOR, LEDGER_BRANCH } from "../../ledger/paths.js";

const RECENT_COMMITS = 10;

/** A commit and its first parents. `history` would also list the commits of merged branches. */
const mainline = (count: number): string =>
  `oid statusCheckRollup { state } checkSuites(last: 50) { totalCount nodes { conclusion } }
  ${count > 1 ? `parents(first: 1) { nodes { ${mainline(count - 1)} } }` : ""}`;

const PULL =
  "number state updatedAt headRefOid headRefName headRepositoryOwner { login } isCrossRepository baseRefName";

/**
 * GitHub charges a point for every hundred lists that a query could read, rounded to the nearest. With 40 pull
 * requests this one has 143, and so costs one point. They are in order of creation, so that none moves between pages.
 */
export const SURVEY = `query Survey($owner: String!, $repo: String!, $after: String, $isFirst: Boolean!) {
  repository(owner: $owner, name: $repo) {
    ... @include(if: $isFirst) {
      url isPrivate
      defaultBranchRef { name target { ... on Commit { tree { entries { name } } ${mainline(RECENT_COMMITS)} } } }
      ledger: ref(qualifiedName: "refs/heads/${LEDGER_BRANCH}") { target { oid ... on Commit { tree { entries { name } } } } }
      anchor: ref(qualifiedName: "${LEDGER_ANCHOR}") { name }
      groups: refs(refPrefix: "refs/heads/gh-readonly-queue/", first: 1) { totalCount }
      issues(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { updatedAt } }
      closed: pullRequests(states: [CLOSED, MERGED], first: 100, orderBy: { field: UPDATED_AT, direction: DESC }) {
        nodes { ${PULL} }
      }
    }
    open: pullRequests(states: OPEN, first: 40, after: $after, orderBy: { field: CREATED_AT, direction: ASC }) {
      pageInfo { hasNextPage endCursor }
      nodes {
        ${PULL}
        reviewThreads(last: 100) { totalCount nodes { isResolved } }
        statusCheckRollup {
          commit { checkSuites(last: 50) { totalCount nodes { id conclusion app { slug } } } }
          contexts(last: 100) { totalCount nodes {
            ... on StatusContext { context state description targetUrl createdAt creator { __typename login } }
            ... on CheckRun { databaseId name conclusion externalId completedAt checkSuite { app { databaseId } } }
          } }
        }
      }
    }
  }
}`;

export type List<T> = { totalCount: number; nodes: T[] };

type TipNode = { oid: string; tree: { entries: { name: string }[] } };

export interface CommitNode {
  oid: string;
  statusCheckRollup: { state: string } | null;
  checkSuites: List<{ conclusion: string | null }>;
  parents?: { nodes: CommitNode[] };
}

export interface PullNode {
  number: number;
  state: string;
  updatedAt: string;
  headRefOid: string;
  headRefName: string;
  headRepositoryOwner: { login: string } | null;
  isCrossRepository: boolean;
  baseRefName: string;
}

export type ResultNode =
  | {
      context: string;
      state: string;
      description: string | null;
      targetUrl: string | null;
      createdAt: string;
      creator: { __typename: string; login: string } | null;
    }
  | {
      databaseId: number;
      name: string;
      conclusion: string | null;
      externalId: string | null;
      completedAt: string | null;
      checkSuite: { app: { databaseId: number } | null };
    };

export interface OpenPullNode extends PullNode {
  reviewThreads: List<{ isResolved: boolean }>;
  statusCheckRollup: {
    commit: { checkSuites: List<{ id: string; conclusion: string | null; app: { slug: string } | null }> };
    contexts: List<ResultNode>;
  } | null;
}

/** Later pages have only `open`. */
export interface RepositoryNode {
  url: string;
  isPrivate: boolean;
  defaultBranchRef: { name: string; target: CommitNode & TipNode } | null;
  ledger: { target: TipNode } | null;
  anchor: object | null;
  groups: { totalCount: number } | null;
  issues: { nodes: { updatedAt: string }[] };
  closed: { nodes: PullNode[] };
  open: { pageInfo: { hasNextPage: boolean; endCursor: string | null }; nodes: OpenPullNode[] };
}
