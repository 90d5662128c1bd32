import { type Issue, isPull, type Json, type Pull, type Repo } from "../model/state.js";
import { fileJson } from "../payloads/commits.js";
import { issueUrl } from "../payloads/issues.js";
import { contentsOf } from "../payloads/pulls.js";
import { resultFields } from "./checks.js";
import { commitNode, refNode } from "./git.js";
import { actorNode, connection, ids, type Node, needing, userNode } from "./node.js";
import { repositoryNode } from "./repository.js";
import { reviewFields, writtenFields } from "./reviews.js";

const stateOf = (issue: Issue) => (isPull(issue) && issue.merge ? "MERGED" : issue.state.toUpperCase());
const CHANGE_TYPES: Record<string, string> = { removed: "DELETED" };

/** Applies the filters and the order of `issues` and `pullRequests`. */
export function listed<T extends Issue>(items: T[], { states, labels, headRefName, baseRefName, orderBy }: Json) {
  const key = orderBy?.field === "UPDATED_AT" ? "order" : "id";
  const sign = orderBy?.direction === "DESC" ? -1 : 1;
  const hasEnds = ({ headRef, baseRef }: Pull) =>
    (headRefName ?? headRef) === headRef && (baseRefName ?? baseRef) === baseRef;
  return items
    .filter((item) => (!states || states.includes(stateOf(item))) && (!isPull(item) || hasEnds(item)))
    .filter((item) => !labels || item.labels.some((name) => labels.includes(name)))
    .sort((a, b) => sign * (a[key] - b[key]));
}

export function issueNode(repo: Repo, issue: Issue): Node {
  const url = issueUrl(repo, issue);
  return {
    ...ids("Issue", issue.id),
    ...writtenFields(repo, issue.by.login, issue),
    ...{ number: issue.number, title: issue.title, state: stateOf(issue), url },
    ...{ closed: issue.state === "closed", closedAt: issue.closed ?? null },
    repository: () => repositoryNode(repo),
    labels: (page: Json) => connection(issue.labels, page, (name) => ({ name })),
    comments: (args: Json) => {
      const sign = args.orderBy?.direction === "DESC" ? -1 : 1;
      const comments = args.orderBy ? issue.comments.toSorted((a, b) => sign * (a.order - b.order)) : issue.comments;
      return connection(comments, args, (comment) => ({
        ...ids("IssueComment", comment.id),
        ...writtenFields(repo, comment.by.login, comment),
        url: `${url}#issuecomment-${comment.id}`,
      }));
    },
  };
}

export function pullNode(repo: Repo, pull: Pull): Node {
  const { merge, headRepo } = pull;
  return {
    ...issueNode(repo, pull),
    ...ids("PullRequest", pull.id),
    ...reviewFields(repo, pull),
    ...{ headRefName: pull.headRef, headRefOid: pull.headSha, baseRefName: pull.baseRef, baseRefOid: pull.baseSha },
    ...{ isDraft: pull.draft, isCrossRepository: headRepo !== repo, merged: merge !== undefined },
    isInMergeQueue: () => repo.queue.some((group) => group.pull === pull),
    mergedAt: merge ? pull.closed : null,
    mergedBy: () => actorNode(repo.world, merge?.login),
    mergeCommit: () => merge && commitNode(repo, merge.sha),
    autoMergeRequest: pull.autoMerge ? { mergeMethod: "MERGE", enabledAt: pull.created } : null,
    stack: pull.stackBase ? { baseRefName: pull.stackBase } : null,
    headRepository: () => repositoryNode(headRepo),
    headRepositoryOwner: () => userNode(repo.world, headRepo.owner),
    headRef: needing("contents:read", repo, () => refNode(headRepo, pull.headRef)),
    baseRef: needing("contents:read", repo, () => refNode(repo, pull.baseRef)),
    statusCheckRollup: resultFields(repo, pull.headSha).statusCheckRollup,
    changedFiles: () => contentsOf(repo, pull).files.length,
    // Whether GitHub goes past 250 commits here is unconfirmed, so the fake does not.
    commits: needing("contents:read", repo, (page) => {
      const { commits } = contentsOf(repo, pull);
      const toNode = ({ sha }: { sha: string }) => ({ commit: commitNode(repo, sha) });
      return { ...connection(commits.slice(0, 250), page, toNode), totalCount: commits.length };
    }),
    files: (page: Json) =>
      connection(contentsOf(repo, pull).files.slice(0, 3000), page, (change) => {
        const { filename: path, additions, deletions, status } = fileJson(repo, change);
        return { path, additions, deletions, changeType: CHANGE_TYPES[status] ?? status.toUpperCase() };
      }),
  };
}
