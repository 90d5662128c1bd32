import { posix } from "node:path";
import type { Results } from "../../ports/results.js";
import type { CheckOutput } from "../../verdict/result.js";
import type { Api, RepoParams } from "./api.js";
import { type Client, chargedAs, orElse } from "./client.js";

type NewRun = NonNullable<Parameters<Client["rest"]["checks"]["create"]>[0]>;

// The rollup misses a workflow that could not start, and a check suite has no conclusion until all its runs end.
const RECENT_RESULTS = `query RecentResults($owner: String!, $repo: String!, $tip: GitObjectID!) {
  repository(owner: $owner, name: $repo) { object(oid: $tip) { ... on Commit { history(first: 30) {
    nodes { oid statusCheckRollup { state } checkSuites(last: 50) { nodes { conclusion } } }
  } } } }
}`;

interface CommitResults {
  oid: string;
  statusCheckRollup: { state: string } | null;
  checkSuites: { nodes: { conclusion: string | null }[] };
}
type RecentResults = { object: { history: { nodes: CommitResults[] } } | null };

export function resultsOf(api: Api): Results {
  const { actions, checks, repos } = api.rest;
  const whereFor = (revokes?: boolean): RepoParams => ({ ...api.where, ...chargedAs(revokes ? "block" : "result") });
  return {
    statuses: (commit) =>
      api.pages("statuses", repos.listCommitStatusesForRef, { ref: commit }, (page) =>
        page.map((status) => ({
          id: status.id,
          name: status.context,
          state: status.state,
          description: status.description ?? "",
          url: status.target_url || null,
          creator: status.creator?.login.toLowerCase() ?? "",
          at: status.created_at,
        })),
      ),

    checkRuns: async (commit, appId) => {
      // `filter: "latest"` goes by completion time, so it can hide a run that is still in progress.
      const params = { ref: commit, filter: "all", ...(appId && { app_id: appId }) } as const;
      const runs = await api.pages("check runs", checks.listForRef, params, (page) =>
        page.check_runs.map((run) => ({
          id: run.id,
          name: run.name,
          appId: run.app?.id ?? 0,
          isFromActions: run.app?.slug === "github-actions",
          suiteId: run.check_suite?.id ?? 0,
          description: run.output.title ?? "",
          conclusion: run.status === "completed" ? run.conclusion : null,
          externalId: run.external_id ?? "",
          annotated: run.output.annotations_count > 0,
          url: run.html_url ?? run.details_url,
          at: run.completed_at ?? run.started_at ?? "",
        })),
      );
      return runs.sort((a, b) => b.id - a.id);
    },

    workflowRuns: async (commit) => {
      const runs = await api.pages("workflow runs", actions.listWorkflowRunsForRepo, { head_sha: commit }, (page) =>
        page.workflow_runs.map((run) => ({
          id: run.id,
          attempt: run.run_attempt ?? 1,
          startedAt: run.run_started_at ?? run.created_at,
          name: run.name ?? "",
          isTitled: run.name === run.display_title,
          workflowId: run.workflow_id,
          suiteId: run.check_suite_id ?? 0,
          event: run.event,
          branch: run.head_repository?.id === run.repository.id ? run.head_branch : null,
          conclusion: run.status === "completed" ? run.conclusion : null,
          url: run.html_url,
          at: run.updated_at,
        })),
      );
      // A workflow's `run-name:` becomes its runs' `name` as well as their title.
      const workflows = runs.some(({ isTitled }) => isTitled) ? await workflowsOf(api) : [];
      const names = new Map(workflows.map(({ id, name }) => [id, name]));
      return runs.map(({ isTitled, ...run }) => ({
        ...run,
        name: (isTitled && names.get(run.workflowId)) || run.name,
      }));
    },

    commitsWithFailures: async (tip) => {
      const answer = await orElse([403], null, api.queryRepository<RecentResults>(RECENT_RESULTS, { tip }));
      const isBad = (end?: string | null): boolean => /FAILURE|ERROR|TIMED_OUT|CANCELLED/.test(end ?? "");
      return (answer?.object?.history.nodes ?? [])
        .filter((one) => isBad(one.statusCheckRollup?.state) || one.checkSuites.nodes.some((s) => isBad(s.conclusion)))
        .map(({ oid }) => oid);
    },

    attemptsOfJobs: (run_id) =>
      api.pages("jobs", actions.listJobsForWorkflowRun, { run_id, filter: "all" }, ({ jobs }) =>
        jobs.map((job): [number, number] => [Number(posix.basename(job.check_run_url)), job.run_attempt ?? 1]),
      ),

    conclusionOfAttempt: (run_id, attempt_number) =>
      api.pinned(`attempt ${run_id} ${attempt_number}`, async () => {
        return (await actions.getWorkflowRunAttempt({ ...api.where, run_id, attempt_number })).data.conclusion;
      }),

    // GitHub reports such a job as cancelled. Only an annotation tells it from one that a person or a push cancelled.
    ranOutOfTime: async (check_run_id) => {
      const matches = await api.pages("time limit", checks.listAnnotations, { check_run_id }, (page) =>
        page.map(({ message }) => /exceeded the maximum execution time/i.test(message ?? "")),
      );
      return matches.includes(true);
    },

    rerunFailedJobs: async (run_id) => {
      const asked = actions.reRunWorkflowFailedJobs({ ...api.where, run_id, ...chargedAs("free") });
      return (await orElse([403, 404], null, asked)) !== null;
    },

    postStatus: async (commit, { name, state, description, url, revokes }) => {
      const link = url ? { target_url: url } : {};
      await repos.createCommitStatus({ ...whereFor(revokes), sha: commit, context: name, state, description, ...link });
    },

    createCheckRun: (head_sha, output) =>
      writeRun(output, (run) => checks.create({ ...whereFor(output.revokes), head_sha, name: output.name, ...run })),

    updateCheckRun: (check_run_id, output) =>
      writeRun(output, (run) => checks.update({ ...whereFor(output.revokes), check_run_id, ...run })),
  };
}

export function workflowsOf(api: Api): Promise<{ id: number; name: string; path: string; state: string }[]> {
  return api.pages("workflows", api.rest.actions.listRepoWorkflows, {}, ({ workflows }) =>
    workflows.map(({ id, name, path, state }) => ({ id, name, path, state })),
  );
}

/** If GitHub refuses the annotations, posts the result without them. Otherwise an old pass would stay. */
async function writeRun(output: CheckOutput, write: (run: Partial<NewRun>) => Promise<unknown>): Promise<void> {
  const written = await orElse(output.annotations.length > 0 ? [422] : [], null, write(runOf(output)));
  if (!written) await write(runOf({ ...output, annotations: [] }));
}

function runOf({ conclusion, digest, title, summary, annotations }: CheckOutput): Partial<NewRun> {
  return {
    ...(conclusion ? { status: "completed", conclusion } : { status: "in_progress" }),
    external_id: digest,
    output: {
      title,
      summary,
      annotations: annotations.map(({ path, line, level, ...text }) => ({
        path,
        start_line: line,
        end_line: line,
        annotation_level: level,
        ...text,
      })),
    },
  };
}
