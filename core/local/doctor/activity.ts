// What has recently happened in a repository. Null means that the token cannot see it.

import { accountOf } from "../../adapters/github/account.js";
import { type Api, PAGE } from "../../adapters/github/api.js";
import { hosted } from "../../adapters/github/history.js";
import { workflowsOf } from "../../adapters/github/results.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { ON_PULL_REQUEST } from "../../gates/red-marker/rules/suite-evidence.js";
import type { HostedCommit } from "../../ports/commit.js";
import type { Repository } from "../../ports/repository.js";
import { isGateName } from "../../verdict/verdict.js";
import { ifVisible } from "../protect/administration.js";

const COMMITS_READ = 3 * PAGE;
/** So few that the warning goes away soon after the deployments stop. */
const DEPLOYED_COMMITS = 5;

const RECENT_REVIEWS = `query RecentReviews($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(first: 20, orderBy: { field: CREATED_AT, direction: DESC }) {
      nodes { reviews(first: 10) { nodes { body author { __typename login } } } }
    }
  }
}`;

type Review = { body: string; author: { __typename: string; login: string } | null };
type RecentReviews = { pullRequests: { nodes: { reviews: { nodes: Review[] } }[] } };

/** Newest first. */
export function recentCommits(api: Api, tip: string): Promise<HostedCommit[]> {
  const isEnough = (_: unknown, all: unknown[]): boolean => all.length >= COMMITS_READ;
  return api.pages("commits", api.rest.repos.listCommits, { sha: tip }, (page) => page.map(hosted), isEnough);
}

export async function recentPulls(api: Api): Promise<{ number: number; opener: string; body: string }[] | null> {
  const listed = await ifVisible(api.rest.pulls.list({ ...api.where, state: "all", per_page: PAGE }));
  if (!listed) return null;
  return listed.data.map(({ number, user, body }) => ({ number, opener: accountOf(user).login, body: body ?? "" }));
}

/** The bots that wrote a review on one of the latest pull requests. */
export async function reviewingBots(api: Api): Promise<string[] | null> {
  const answer = await ifVisible(api.queryRepository<RecentReviews>(RECENT_REVIEWS));
  if (!answer) return null;
  const reviews = answer.pullRequests.nodes.flatMap(({ reviews }) => reviews.nodes);
  // A coding agent's reply in a thread makes a review with no body.
  return reviews.flatMap(({ body, author }) => (body && author?.__typename === "Bot" ? [`${author.login}[bot]`] : []));
}

/** Who made each recent deployment. It asks by commit, because a deployment's `ref` is often the hash. */
export async function deployersOf({ rest, where }: Api, tip: string): Promise<string[]> {
  const commits = await rest.repos.listCommits({ ...where, sha: tip, per_page: DEPLOYED_COMMITS });
  const lists = await Promise.all(commits.data.map(({ sha }) => rest.repos.listDeployments({ ...where, sha })));
  return lists.flatMap(({ data }) => data.map(({ creator }) => accountOf(creator).login));
}

/** Whether a workflow of this name ever ran for a branch, and not for a pull request. */
export async function hasWorkflowRun(api: Api, name: string, branch: string): Promise<boolean> {
  const workflows = await workflowsOf(api);
  for (const { id } of workflows.filter((one) => isSameName(one.name, name) && one.state === "active")) {
    const { data } = await api.rest.actions.listWorkflowRuns({ ...api.where, workflow_id: id, branch, per_page: PAGE });
    if (data.workflow_runs.some(({ event }) => !ON_PULL_REQUEST.test(event))) return true;
  }
  return false;
}

/** Looks at the newest open pull request, because older ones keep the results of an App that was uninstalled. */
export async function hasAppPosted(repo: Repository): Promise<boolean> {
  const [newest] = (await repo.pulls.open()).toSorted((a, b) => b.number - a.number);
  const checks = newest ? await repo.results.checkRuns(newest.head.sha) : [];
  return checks.some(({ name, isFromActions }) => isGateName(name) && !isFromActions);
}
