import { accountOf } from "../../adapters/github/account.js";
import { type Api, PAGE } from "../../adapters/github/api.js";
import { hosted } from "../../adapters/github/history.js";
import { workflowsOf } from "../../adapters/github/results.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { ON_PULL_REQUEST } from "../../gates/red-marker/rules/suite-evidence.js";
import { ifVisible } from "../protect/administration.js";
import type { Activity } from "../protect/ports.js";

const COMMIT_PAGES = 3;

const RECENT_REVIEWS = `query RecentReviews($owner: String!, $repo: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(first: 20, orderBy: { field: CREATED_AT, direction: DESC }) {
      nodes { reviews(first: 10) { nodes { body author { __typename login } } } }
    }
  }
}`;

interface RecentReviews {
  repository: {
    pullRequests: {
      nodes: { reviews: { nodes: { body: string; author: { __typename: string; login: string } | null }[] } }[];
    };
  };
}

export function activityOf(api: Api): Activity {
  const { pulls, repos } = api.rest;
  return {
    commits: (tip) =>
      api.pages(
        "commits",
        repos.listCommits,
        { sha: tip },
        (page) => page.map(hosted),
        (_, all) => all.length >= COMMIT_PAGES * PAGE,
      ),

    pulls: async () => {
      const listed = await ifVisible(pulls.list({ ...api.where, state: "all", per_page: PAGE }));
      return (
        listed?.data.map(({ number, user, body }) => ({ number, opener: accountOf(user).login, body: body ?? "" })) ??
        null
      );
    },

    reviewingBots: async () => {
      const { owner, repo } = api.where;
      const answer = await ifVisible(api.graphql<RecentReviews>(RECENT_REVIEWS, { owner, repo }));
      // A coding agent's reply in a thread makes a review with no body.
      const reviews = answer?.repository.pullRequests.nodes.flatMap(({ reviews }) => reviews.nodes);
      return (
        reviews?.flatMap(({ body, author }) =>
          body && author?.__typename === "Bot" ? [`${author.login}[bot]`] : [],
        ) ?? null
      );
    },

    workflows: () => ifVisible(workflowsOf(api)),
    deployers: (tip, count) => ifVisible(deployers(api, tip, count)),

    hasWorkflowRun: (name, branch) => ifVisible(hasWorkflowRun(api, name, branch)),
  };
}

/** Asks by commit, because a deployment's `ref` is often the hash and not the branch. */
async function deployers({ rest, where }: Api, tip: string, count: number): Promise<string[]> {
  const commits = await rest.repos.listCommits({ ...where, sha: tip, per_page: count });
  const lists = await Promise.all(commits.data.map(({ sha }) => rest.repos.listDeployments({ ...where, sha })));
  return lists.flatMap(({ data }) => data.map(({ creator }) => accountOf(creator).login));
}

async function hasWorkflowRun(api: Api, name: string, branch: string): Promise<boolean> {
  const { actions } = api.rest;
  const workflows = await workflowsOf(api);
  for (const { id } of workflows.filter((one) => isSameName(one.name, name) && one.state === "active")) {
    const { data } = await actions.listWorkflowRuns({ ...api.where, workflow_id: id, branch, per_page: PAGE });
    if (data.workflow_runs.some(({ event }) => !ON_PULL_REQUEST.test(event))) return true;
  }
  return false;
}
