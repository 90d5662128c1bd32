import { timestamp } from "../model/clock.js";
import { hasRole } from "../model/roles.js";
import { isPull, type Json, pullsOf, type Repo } from "../model/state.js";
import { webUrl } from "../payloads/accounts.js";
import { objectNamed, refNode } from "./git.js";
import { actorNode, type Context, connection, fail, ids, type Node, needing, userNode } from "./node.js";
import { issueNode, listed, pullNode } from "./pulls.js";
import { threadNode } from "./reviews.js";

const visible = (repo: Repo, { by }: Context) =>
  !repo.private || (by.repos?.has(repo) ?? hasRole(repo, by.login, "read"));

export function repoNamed(fullName: string, context: Context) {
  const repo = context.world.findRepo(fullName);
  if (repo && visible(repo, context)) return repo;
  return fail("NOT_FOUND", `Could not resolve to a Repository with the name '${fullName}'.`);
}

export function repositoryNode(repo: Repo): Node {
  const missing = (type: string, number: number) =>
    fail("NOT_FOUND", `Could not resolve to ${type} with the number of ${number}.`);
  return {
    ...ids("Repository", repo.id),
    ...{ name: repo.name, nameWithOwner: repo.fullName, url: webUrl(repo), isPrivate: repo.private },
    ...{
      isFork: repo.parent !== undefined,
      isArchived: repo.settings.archived ?? false,
      isEmpty: repo.refs.size === 0,
    },
    hasIssuesEnabled: repo.hasIssues,
    pushedAt: timestamp(repo.pushed),
    owner: () => ({ ...userNode(repo.world, repo.owner), __typename: repo.parent ? "User" : "Organization" }),
    defaultBranchRef: needing("contents:read", repo, () => refNode(repo, repo.defaultBranch)),
    ref: needing("contents:read", repo, ({ qualifiedName }) => refNode(repo, qualifiedName)),
    refs: needing("contents:read", repo, ({ refPrefix, query = "", ...page }) => {
      const refs = [...repo.refs.keys()].filter((ref) => ref.startsWith(refPrefix) && ref.includes(query)).sort();
      return connection(refs, page, (ref) => ({ ...refNode(repo, ref), name: ref.slice(refPrefix.length) }));
    }),
    object: needing("contents:read", repo, ({ oid, expression }) => objectNamed(repo, oid ?? expression)),
    pullRequest: needing("pull_requests:read", repo, ({ number }) => {
      const issue = repo.issues.get(number);
      return issue && isPull(issue) ? pullNode(repo, issue) : missing("a PullRequest", number);
    }),
    pullRequests: needing("pull_requests:read", repo, (args) =>
      connection(listed(pullsOf(repo), args), args, (pull) => pullNode(repo, pull)),
    ),
    issue: needing("issues:read", repo, ({ number }) => {
      const issue = repo.issues.get(number);
      return issue && !isPull(issue) ? issueNode(repo, issue) : missing("an Issue", number);
    }),
    issues: needing("issues:read", repo, (args) => {
      const issues = [...repo.issues.values()].filter((each) => !isPull(each));
      return connection(listed(issues, args), args, (issue) => issueNode(repo, issue));
    }),
  };
}

/** What a global id names. Only repositories, pull requests and review threads can be found this way. */
export function locate(id: string, context: Context) {
  for (const repo of context.world.repos.values()) {
    if (!visible(repo, context)) continue;
    if (ids("Repository", repo.id).id === id) return { repo };
    if (id.startsWith("Repository_")) continue;
    for (const pull of pullsOf(repo)) {
      const thread = pull.threads.find((each) => ids("PullRequestReviewThread", each.id).id === id);
      if (thread || ids("PullRequest", pull.id).id === id) return { repo, pull, thread };
    }
  }
  return fail("NOT_FOUND", `Could not resolve to a node with the global id of '${id}'`);
}

function nodeWithId({ id }: Json, context: Context) {
  const { repo, pull, thread } = locate(id, context);
  if (!pull) return repositoryNode(repo);
  const node = () => (thread ? threadNode(repo, thread) : pullNode(repo, pull));
  return needing("pull_requests:read", repo, node)({}, context);
}

export const QUERIES: Node = {
  repository: ({ owner, name }: Json, context: Context) => repositoryNode(repoNamed(`${owner}/${name}`, context)),
  node: nodeWithId,
  // An error in a list takes the place of that one item.
  nodes: (args: Json, context: Context) =>
    args.ids.map((id: string) => {
      try {
        return nodeWithId({ id }, context);
      } catch (error) {
        return error;
      }
    }),
  viewer: (_: Json, { world, by }: Context) => ({ ...actorNode(world, by.login), login: by.login }),
  rateLimit: (_: Json, { rate }: Context) => ({ ...rate, resetAt: timestamp(rate.reset) }),
};
