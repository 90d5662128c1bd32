import type { Pull } from "../../ports/pulls.js";
import type { Api } from "./api.js";

const QUERY = `query Preview($owner: String!, $repo: String!, $number: Int!, $head: GitObjectID!, $branch: String!, $trunk: String!, $appId: Int!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $trunk) { target { oid } }
    pullRequest(number: $number) { comments(first: 1) { totalCount } reviews(first: 1) { totalCount } }
    pullRequests(headRefName: $branch, states: CLOSED, first: 1) { totalCount }
    object(oid: $head) { ... on Commit {
      status { state }
      checkSuites(filterBy: { appId: $appId }, first: 100) { nodes { checkRuns(first: 1) { totalCount } } }
    } }
  }
}`;

type Count = { totalCount: number } | null;

interface Answer {
  ref: { target: { oid: string } | null } | null;
  pullRequest: { comments: Count; reviews: Count } | null;
  pullRequests: Count;
  object: { status: object | null; checkSuites: { nodes: { checkRuns: Count }[] } | null } | null;
}

export interface PullPreview {
  defaultTip: string | null;
  /** Which lists are known to be empty. `closed` is the unmerged pull requests from its branch. */
  isEmpty: Record<"comments" | "reviews" | "closed" | "statuses" | "checkRuns", boolean>;
}

/** One query that shows which of a pull request's lists need no read. */
export async function previewOf(api: Api, { number, head, repository }: Pull, appId: number): Promise<PullPreview> {
  const trunk = `refs/heads/${repository.defaultBranch}`;
  const found = await api.queryRepository<Answer>(QUERY, { number, head: head.sha, branch: head.branch, trunk, appId });
  const isZero = (count: Count | undefined): boolean => count?.totalCount === 0;
  return {
    defaultTip: found.ref?.target?.oid ?? null,
    isEmpty: {
      comments: isZero(found.pullRequest?.comments),
      reviews: isZero(found.pullRequest?.reviews),
      closed: isZero(found.pullRequests),
      statuses: found.object?.status === null,
      checkRuns: found.object?.checkSuites?.nodes.every(({ checkRuns }) => isZero(checkRuns)) ?? false,
    },
  };
}
