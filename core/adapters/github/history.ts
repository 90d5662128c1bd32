import { Failure } from "../../base/failure.js";
import { changedFile } from "../../context/rules/changed-files.js";
import { GITHUB_ITSELF, type HostedCommit } from "../../ports/commit.js";
import type { Comparison, History } from "../../ports/history.js";
import { isAncestor } from "./ancestry.js";
import { type Api, PAGE } from "./api.js";
import { type Client, GitHubError, orElse } from "./client.js";
import { orNoBranch } from "./refs.js";

type Compared = Awaited<ReturnType<Client["rest"]["repos"]["compareCommitsWithBasehead"]>>["data"];

const MAX_LISTED_FILES = 300;

export function historyOf(api: Api): History {
  const { git, repos } = api.rest;
  return {
    tip: (branch) => {
      const ask = (): Promise<string> =>
        api.fresh("tip", git.getRef, { ref: `heads/${branch}` }, (ref) => ref.object.sha);
      return orElse([409], null, orNoBranch(api, branch, null, ask));
    },

    resolve: (ref) => {
      const asked = api.fresh("commit", repos.getCommit, { ref, per_page: 1 }, ({ sha }) => sha);
      return orElse([422], null, asked);
    },

    compare: (base, head) => api.pinned(`compare ${base} ${head}`, () => compare(api, base, head)),

    contains: async (descendant, commit) => {
      if (descendant === commit) return true;
      const asked = api.pinned(`contains ${descendant} ${commit}`, () => isAncestor(api, commit, descendant));
      // Commits with no common ancestor cannot be compared.
      return orElse([404], false, asked);
    },

    mainline: async (commit) => (await firstParents(api, commit)).map(({ sha }) => sha),

    mainlineAt: async (commit, time) => {
      const line = await firstParents(api, commit);
      return (line.find(({ madeAt }) => madeAt < time) ?? line.at(-1))?.sha ?? commit;
    },

    tree: (commit) =>
      api.pinned(`tree ${commit}`, async () => {
        const { data } = await git.getTree({ ...api.where, tree_sha: commit, recursive: "true" });
        if (data.truncated) return null;
        return data.tree.filter(({ type }) => type !== "tree").map(({ path, mode, sha }) => ({ path, mode, sha }));
      }),

    branchesStartingWith: (prefix) =>
      api.fresh("branches", git.listMatchingRefs, { ref: `heads/${prefix}` }, (refs) =>
        refs.map(({ ref, object }) => ({ branch: ref.slice("refs/heads/".length), sha: object.sha })),
      ),

    branchesAt: (commit) =>
      api.fresh("branches at", repos.listBranchesForHeadCommit, { commit_sha: commit }, (branches) =>
        branches.map(({ name }) => name),
      ),
  };
}

/** The line can end with a parent that the page does not list. Its time is unknown, and is given as 0. */
function firstParents(api: Api, commit: string): Promise<{ sha: string; madeAt: number }[]> {
  return api.pinned(`first parents ${commit}`, async () => {
    const { data } = await api.rest.repos.listCommits({ ...api.where, sha: commit, per_page: PAGE });
    const listed = new Map(data.map((one) => [one.sha, one]));
    const line: { sha: string; madeAt: number }[] = [];
    for (let sha: string | undefined = commit; sha; sha = listed.get(sha)?.parents[0]?.sha)
      line.push({ sha, madeAt: Date.parse(listed.get(sha)?.commit.committer?.date ?? "") || 0 });
    return line;
  });
}

/** A pull request's own commit list stops at 250, and Octokit cannot page this endpoint. */
async function compare(api: Api, base: string, head: string): Promise<Comparison> {
  const ask = async (page: number): Promise<Compared> => {
    const basehead = `${base}...${head}`;
    return (await api.rest.repos.compareCommitsWithBasehead({ ...api.where, basehead, per_page: PAGE, page })).data;
  };
  const first = await ask(1).catch((error: unknown) => {
    // Unlike other errors from GitHub, this one is not worth retrying.
    const isUnrelated = error instanceof GitHubError && /no common ancestor/i.test(error.message);
    throw isUnrelated
      ? new Failure(
          "commits",
          `${head} shares no history with ${base}`,
          "start a new branch from the base branch, and cherry-pick the commits onto it",
        )
      : error;
  });
  const total = Math.max(first.total_commits, first.ahead_by);
  const known = total > PAGE ? await sameCommitsAsBefore(api, base, head, total) : null;
  const commits = new Map((known ?? first.commits.map(hosted)).map((commit) => [commit.hash, commit]));
  for (let page = 2; !known && (page - 1) * PAGE < total && commits.size === (page - 1) * PAGE; page += 1) {
    for (const commit of (await ask(page)).commits) commits.set(commit.sha, hosted(commit));
  }
  if (commits.size !== total || (total > 0 && !commits.has(head))) {
    throw new Failure(
      "commits",
      `GitHub listed ${commits.size} of ${total} commits`,
      "split the pull request into smaller ones",
    );
  }
  if (total > PAGE) api.remember(`last base of ${head}`, base);
  const files = first.files && first.files.length < MAX_LISTED_FILES ? first.files.map(changedFile) : null;
  return { mergeBase: first.merge_base_commit.sha, commits: [...commits.values()], files };
}

/** A base that has only moved forward can take commits out of the list but add none, so an equal count is proof. */
async function sameCommitsAsBefore(
  api: Api,
  base: string,
  head: string,
  total: number,
): Promise<HostedCommit[] | null> {
  const before = api.recall<string>(`last base of ${head}`);
  const commits = api.recall<Comparison>(`compare ${before} ${head}`)?.commits;
  return before && commits?.length === total && (await historyOf(api).contains(base, before)) ? commits : null;
}

export function hosted({ sha, commit, author, committer, parents }: Compared["commits"][number]): HostedCommit {
  return {
    hash: sha,
    message: commit.message,
    authorEmail: commit.author?.email ?? "",
    committerEmail: commit.committer?.email ?? "",
    parentCount: parents.length,
    authorLogin: author?.login?.toLowerCase() ?? null,
    authorId: author?.id,
    verifiedBy: commit.verification?.verified ? (committer?.login?.toLowerCase() ?? GITHUB_ITSELF) : null,
  };
}
