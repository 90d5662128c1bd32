import { SETTINGS_PATH, TEAM_PATHS } from "../../policy/policy.js";
import type { PostedPull } from "../../queries/posted-verdict.js";
import type { Api } from "./api.js";

// Only this App's check runs are read, because the summaries of other checks can be large.
const PULL = `number state title isDraft author { login } headRefOid headRefName baseRefName
  isCrossRepository headRepositoryOwner { login }
  statusCheckRollup { commit {
    status { contexts { name: context state description url: targetUrl } }
    checkSuites(last: 1, filterBy: { appId: $app }) { nodes {
      checkRuns(last: 20) { nodes { databaseId name conclusion description: title summary url externalId } }
    } }
  } }`;

type Result = { name: string; description: string | null; url: string | null };
type Run = Result & {
  databaseId: number;
  conclusion: string | null;
  summary: string | null;
  externalId: string | null;
};

interface PullNode {
  number: number;
  state: string;
  title: string;
  isDraft: boolean;
  author: { login: string } | null;
  headRefOid: string;
  headRefName: string;
  baseRefName: string;
  isCrossRepository: boolean;
  headRepositoryOwner: { login: string } | null;
  statusCheckRollup: {
    commit: {
      status: { contexts: (Result & { state: string })[] } | null;
      checkSuites: { nodes: { checkRuns: { nodes: Run[] } }[] };
    };
  } | null;
}

type Page = { nodes: PullNode[]; pageInfo: { hasNextPage: boolean; endCursor: string } };

/** The open pull requests with their results, at one call for each hundred. `only` limits it to some numbers. */
export async function postedPulls(api: Api, app: number, only?: readonly number[]): Promise<PostedPull[]> {
  const ask = async <T>(fields: string): Promise<T> => {
    const query = `query Posted($owner: String!, $repo: String!, $app: Int!) {
      repository(owner: $owner, name: $repo) { ${fields} }
    } fragment Pull on PullRequest { ${PULL} }`;
    return (await api.graphql<{ repository: T }>(query, { ...api.where, app })).repository;
  };
  const nodes: PullNode[] = [];
  if (only) {
    const fields = only.map((number) => `p${number}: pullRequest(number: ${number}) { ...Pull }`);
    nodes.push(...Object.values(await ask<Record<string, PullNode>>(fields.join(" "))));
  }
  for (let after: string | null = null, more = !only; more; ) {
    const { open }: { open: Page } = await ask(
      `open: pullRequests(states: OPEN, first: 100, after: ${JSON.stringify(after)}) {
        nodes { ...Pull } pageInfo { hasNextPage endCursor }
      }`,
    );
    nodes.push(...open.nodes);
    [after, more] = [open.pageInfo.endCursor, open.pageInfo.hasNextPage];
  }
  return nodes.filter(({ state }) => state === "OPEN").map(pullOf);
}

function pullOf(node: PullNode): PostedPull {
  const { number, title, isDraft: draft, headRefOid: head, headRefName: branch, baseRefName: base } = node;
  const commit = node.statusCheckRollup?.commit;
  const runs = (commit?.checkSuites.nodes[0]?.checkRuns.nodes ?? []).toSorted((a, b) => b.databaseId - a.databaseId);
  const results = [...runs.map((run) => ({ ...run, state: run.conclusion })), ...(commit?.status?.contexts ?? [])];
  return {
    ...{ number, title, draft, head, branch, base },
    author: node.author?.login ?? "ghost",
    fork: node.isCrossRepository ? (node.headRepositoryOwner?.login ?? "ghost") : null,
    results: results.map((one) => ({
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
    const { repository } = await api.graphql<{ repository: { object: Histories | null } }>(
      `query SettingsChanged($owner: String!, $repo: String!, $commit: GitObjectID!) {
        repository(owner: $owner, name: $repo) { object(oid: $commit) { ... on Commit { ${fields.join(" ")} } } }
      }`,
      { ...api.where, commit },
    );
    return Object.values(repository.object ?? {}).flatMap(({ nodes }) => nodes)[0]?.committedDate ?? null;
  });
}
