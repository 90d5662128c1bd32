import { SETTINGS_PATH, TEAM_PATHS } from "../../policy/policy.js";
import type { PostedPull } from "../../queries/posted-verdict.js";
import type { Api } from "./api.js";
import { allNodes, type Page } from "./graphql.js";

// Only this App's check runs are read, because the summaries of other checks can be large.
const PULL = `number state title draft: isDraft head: headRefOid branch: headRefName base: baseRefName
  author { login } isCrossRepository headRepositoryOwner { login }
  statusCheckRollup { commit {
    status { contexts { name: context state description url: targetUrl } }
    checkSuites(last: 1, filterBy: { appId: $app }) { nodes {
      checkRuns(last: 20) { nodes { databaseId name state: conclusion description: title summary url externalId } }
    } }
  } }`;

type Result = { name: string; state: string | null; description: string | null; url: string | null };
type Run = Result & { databaseId: number; summary: string | null; externalId: string | null };

interface PullNode extends Omit<PostedPull, "author" | "fork" | "results"> {
  state: string;
  author: { login: string } | null;
  isCrossRepository: boolean;
  headRepositoryOwner: { login: string } | null;
  statusCheckRollup: {
    commit: { status: { contexts: Result[] } | null; checkSuites: { nodes: { checkRuns: { nodes: Run[] } }[] } };
  } | null;
}

/** The open pull requests with their results, at one call for each hundred. `only` limits it to some numbers. */
export async function postedPulls(api: Api, app: number, only?: readonly number[]): Promise<PostedPull[]> {
  const ask = <T>(fields: string): Promise<T> => {
    const query = `query Posted($owner: String!, $repo: String!, $app: Int!) {
      repository(owner: $owner, name: $repo) { ${fields} }
    } fragment Pull on PullRequest { ${PULL} }`;
    return api.queryRepository<T>(query, { app });
  };
  if (only) {
    const fields = only.map((number) => `p${number}: pullRequest(number: ${number}) { ...Pull }`);
    const found = Object.values(await ask<Record<string, PullNode>>(fields.join(" ")));
    return found.filter(({ state }) => state === "OPEN").map(pullOf);
  }
  const pageAfter = async (cursor: string | null = null): Promise<Page<PullNode>> => {
    const field = `open: pullRequests(states: OPEN, first: 100, after: ${JSON.stringify(cursor)})`;
    return (await ask<{ open: Page<PullNode> }>(`${field} { nodes { ...Pull } pageInfo { hasNextPage endCursor } }`))
      .open;
  };
  return (await allNodes(await pageAfter(), pageAfter)).map(pullOf);
}

function pullOf({ author, isCrossRepository, headRepositoryOwner, statusCheckRollup, ...pull }: PullNode): PostedPull {
  const commit = statusCheckRollup?.commit;
  const runs = (commit?.checkSuites.nodes[0]?.checkRuns.nodes ?? []).toSorted((a, b) => b.databaseId - a.databaseId);
  return {
    ...pull,
    author: author?.login ?? "ghost",
    fork: isCrossRepository ? (headRepositoryOwner?.login ?? "ghost") : null,
    results: [...runs, ...(commit?.status?.contexts ?? [])].map((one) => ({
      ...one,
      state: one.state?.toLowerCase() ?? "pending",
      description: one.description ?? "",
    })),
  };
}

/** When the settings last changed, as of a commit. Without a settings file, when the team file did. */
export function settingsChangedAt(api: Api, commit: string): Promise<string | null> {
  const fields = [SETTINGS_PATH, ...TEAM_PATHS].map(
    (path, index) => `f${index}: history(first: 1, path: "${path}") { nodes { committedDate } }`,
  );
  return api.pinned(`settings changed ${commit}`, async () => {
    type Histories = Record<string, { nodes: { committedDate: string }[] }>;
    const { object } = await api.queryRepository<{ object: Histories | null }>(
      `query SettingsChanged($owner: String!, $repo: String!, $commit: GitObjectID!) {
        repository(owner: $owner, name: $repo) { object(oid: $commit) { ... on Commit { ${fields.join(" ")} } } }
      }`,
      { commit },
    );
    return Object.values(object ?? {}).flatMap(({ nodes }) => nodes)[0]?.committedDate ?? null;
  });
}
