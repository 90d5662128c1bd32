import { once } from "../../base/once.js";
import type { Survey, SurveyedOpenPull, SurveyedPull, SurveyedResult } from "../../ports/activity.js";
import type { Api } from "./api.js";
import { folderKey } from "./folders.js";
import {
  type CommitNode,
  type List,
  type OpenPullNode,
  type PullNode,
  type RepositoryNode,
  type ResultNode,
  SURVEY,
} from "./survey-query.js";

const HARMLESS = [null, "SUCCESS", "NEUTRAL", "SKIPPED"];

export async function surveyOf(api: Api): Promise<Survey> {
  const read = async (after: string | null): Promise<RepositoryNode> =>
    (await api.graphql<{ repository: RepositoryNode }>(SURVEY, { ...api.where, after, isFirst: !after })).repository;
  const { url, isPrivate, defaultBranchRef: branch, ledger, anchor, groups, issues, closed, open } = await read(null);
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
    ledger: ledger ? { kind: "at", commit: ledger.target.oid } : anchor ? null : { kind: "unused" },
    hasMergeGroups: Boolean(groups?.totalCount),
    closed: closed.nodes.map(pullOf),
    otherThreadsUpdatedAt: Math.max(0, ...[...issues.nodes, ...closed.nodes].map((each) => Date.parse(each.updatedAt))),
    open: once(async () => {
      const pulls = open.nodes.map(openPullOf);
      for (let page = open; page.pageInfo.hasNextPage; ) {
        page = (await read(page.pageInfo.endCursor)).open;
        pulls.push(...page.nodes.map(openPullOf));
      }
      return pulls.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
    }),
  };
}

function mayBeFailing({ statusCheckRollup, checkSuites, parents }: CommitNode): boolean {
  const ends = [statusCheckRollup?.state ?? null, ...checkSuites.nodes.map(({ conclusion }) => conclusion)];
  return isCut(checkSuites) || ends.some((end) => !HARMLESS.includes(end)) || (parents?.nodes ?? []).some(mayBeFailing);
}

function pullOf(pull: PullNode): SurveyedPull {
  const { number, state, updatedAt, headRefOid: sha, headRefName: branch, headRepositoryOwner: owner } = pull;
  const head = { sha, branch, label: `${owner?.login}:${branch}`, isFork: pull.isCrossRepository };
  return { number, state, updatedAt, head, base: pull.baseRefName };
}

function openPullOf(pull: OpenPullNode): SurveyedOpenPull {
  const { reviewThreads, statusCheckRollup: rollup } = pull;
  const idOf = (result: ResultNode): number => ("name" in result ? result.databaseId : 0);
  return {
    ...pullOf(pull),
    results: (rollup?.contexts.nodes ?? []).sort((a, b) => idOf(b) - idOf(a)).map(resultOf),
    workflowRuns: rollup?.commit.checkSuites.nodes.filter(({ app }) => app?.slug === "github-actions"),
    threads: reviewThreads.nodes,
    isPartial:
      isCut(reviewThreads) || (rollup !== null && (isCut(rollup.contexts) || isCut(rollup.commit.checkSuites))),
  };
}

function resultOf(result: ResultNode): SurveyedResult {
  if ("name" in result) {
    const { name, conclusion, checkSuite, externalId } = result;
    const by = checkSuite.app?.databaseId ?? 0;
    return {
      name,
      state: conclusion?.toLowerCase() ?? null,
      by,
      text: externalId ?? "",
      url: "",
      at: result.completedAt ?? "",
    };
  }
  const { context: name, state, creator, description, targetUrl } = result;
  // GraphQL leaves "[bot]" off a login.
  const by = `${creator?.login.toLowerCase()}${creator?.__typename === "Bot" ? "[bot]" : ""}`;
  return { name, state: state.toLowerCase(), by, text: description ?? "", url: targetUrl ?? "", at: result.createdAt };
}

function isCut({ totalCount, nodes }: List<unknown>): boolean {
  return totalCount > nodes.length;
}
