import { once } from "../../base/once.js";
import { LEDGER_ANCHOR, LEDGER_BRANCH } from "../../ledger/paths.js";
import type { Survey, SurveyedOpenPull, SurveyedPull, SurveyedResult } from "../../ports/activity.js";
import { type ActorNode, accountOfActor } from "./account.js";
import type { Api } from "./api.js";
import { folderKey } from "./files.js";
import { allNodes, type Page } from "./graphql.js";

const RECENT_COMMITS = 10;

/** A commit and its first parents. `history` would also list the commits of merged branches. */
const mainline = (count: number): string =>
  `oid statusCheckRollup { state } checkSuites(last: 50) { totalCount nodes { conclusion } }
  ${count > 1 ? `parents(first: 1) { nodes { ${mainline(count - 1)} } }` : "committedDate"}`;

const PULL =
  "number state updatedAt headRefOid headRefName headRepositoryOwner { login } isCrossRepository baseRefName";

/**
 * GitHub charges a point for every hundred lists that a query could read, rounded to the nearest. With 40 pull
 * requests this one has 143, and so costs one point. They are in order of creation, so that none moves between pages.
 */
const SURVEY = `query Survey($owner: String!, $repo: String!, $after: String, $isFirst: Boolean!) {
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

type List<T> = { totalCount: number; nodes: T[] };
type TipNode = { oid: string; tree: { entries: { name: string }[] } };

interface CommitNode {
  oid: string;
  statusCheckRollup: { state: string } | null;
  checkSuites: List<{ conclusion: string | null }>;
  parents?: { nodes: CommitNode[] };
  /** Only the oldest has it. */
  committedDate?: string;
}

interface PullNode {
  number: number;
  state: string;
  updatedAt: string;
  headRefOid: string;
  headRefName: string;
  headRepositoryOwner: { login: string } | null;
  isCrossRepository: boolean;
  baseRefName: string;
}

interface StatusNode {
  context: string;
  state: string;
  description: string | null;
  targetUrl: string | null;
  createdAt: string;
  creator: ActorNode | null;
}

interface CheckRunNode {
  databaseId: number;
  name: string;
  conclusion: string | null;
  externalId: string | null;
  completedAt: string | null;
  checkSuite: { app: { databaseId: number } | null };
}

interface OpenPullNode extends PullNode {
  reviewThreads: List<{ isResolved: boolean }>;
  statusCheckRollup: {
    commit: { checkSuites: List<{ id: string; conclusion: string | null; app: { slug: string } | null }> };
    contexts: List<StatusNode | CheckRunNode>;
  } | null;
}

/** Later pages have only `open`. */
interface RepositoryNode {
  url: string;
  isPrivate: boolean;
  defaultBranchRef: { name: string; target: CommitNode & TipNode } | null;
  ledger: { target: TipNode } | null;
  anchor: object | null;
  groups: { totalCount: number } | null;
  issues: { nodes: { updatedAt: string }[] };
  closed: { nodes: PullNode[] };
  open: Page<OpenPullNode>;
}

const HARMLESS = [null, "SUCCESS", "NEUTRAL", "SKIPPED"];

export async function surveyOf(api: Api): Promise<Survey> {
  const read = (after?: string | null): Promise<RepositoryNode> =>
    api.queryRepository(SURVEY, { after, isFirst: !after });
  const { url, isPrivate, defaultBranchRef: branch, ledger, anchor, groups, issues, closed, open } = await read();
  // Knowing the top folders saves the calls that prove a policy file or the markers missing.
  for (const { oid, tree } of [branch, ledger].flatMap((ref) => ref?.target ?? []))
    api.remember(
      folderKey(oid, "."),
      tree.entries.map(({ name }) => name),
    );
  return {
    about: { defaultBranch: branch?.name ?? "", isPrivate, url },
    tip: branch?.target.oid ?? null,
    mayBeFailing: branch !== null && mayBeFailing(branch.target),
    tenthCommitAt: oldestTime(branch?.target),
    ledger: ledger ? { kind: "at", commit: ledger.target.oid } : anchor ? null : { kind: "unused" },
    hasMergeGroups: Boolean(groups?.totalCount),
    closed: closed.nodes.map(pullOf),
    otherThreadsUpdatedAt: Math.max(0, ...[...issues.nodes, ...closed.nodes].map((each) => Date.parse(each.updatedAt))),
    open: once(async () => {
      const pulls = await allNodes(open, async (cursor) => (await read(cursor)).open);
      return pulls.map(openPullOf).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
    }),
  };
}

function mayBeFailing({ statusCheckRollup, checkSuites, parents }: CommitNode): boolean {
  const ends = [statusCheckRollup?.state ?? null, ...checkSuites.nodes.map(({ conclusion }) => conclusion)];
  return isCut(checkSuites) || ends.some((end) => !HARMLESS.includes(end)) || (parents?.nodes ?? []).some(mayBeFailing);
}

function oldestTime(commit: CommitNode | undefined): number {
  if (!commit) return 0;
  return commit.committedDate ? Date.parse(commit.committedDate) : oldestTime(commit.parents?.nodes[0]);
}

function pullOf(pull: PullNode): SurveyedPull {
  const { number, state, updatedAt, headRefOid: sha, headRefName: branch, headRepositoryOwner: owner } = pull;
  const head = { sha, branch, label: `${owner?.login}:${branch}`, isFork: pull.isCrossRepository };
  return { number, state, updatedAt, head, base: pull.baseRefName };
}

function openPullOf(pull: OpenPullNode): SurveyedOpenPull {
  const { reviewThreads, statusCheckRollup: rollup } = pull;
  const results = rollup?.contexts.nodes ?? [];
  const runs = results.filter((one) => "name" in one).sort((a, b) => b.databaseId - a.databaseId);
  return {
    ...pullOf(pull),
    results: [...runs.map(checkRunOf), ...results.filter((one) => "context" in one).map(statusOf)],
    workflowRuns: rollup?.commit.checkSuites.nodes.filter(({ app }) => app?.slug === "github-actions"),
    threads: reviewThreads.nodes,
    isPartial:
      isCut(reviewThreads) || (rollup !== null && (isCut(rollup.contexts) || isCut(rollup.commit.checkSuites))),
  };
}

function checkRunOf({ name, conclusion, checkSuite, externalId, completedAt }: CheckRunNode): SurveyedResult {
  const by = checkSuite.app?.databaseId ?? 0;
  return { name, state: conclusion?.toLowerCase() ?? null, by, text: externalId ?? "", url: "", at: completedAt ?? "" };
}

function statusOf({ context: name, state, creator, description, targetUrl, createdAt }: StatusNode): SurveyedResult {
  const by = accountOfActor(creator).login;
  return { name, state: state.toLowerCase(), by, text: description ?? "", url: targetUrl ?? "", at: createdAt };
}

function isCut({ totalCount, nodes }: List<unknown>): boolean {
  return totalCount > nodes.length;
}
