import { type Request, route } from "../http/route.js";
import { found } from "../model/refusal.js";
import type { Repo, WorkflowRun } from "../model/state.js";
import { latestJobs, rerunFailedJobs } from "../model/workflows.js";
import { apiUrl } from "../payloads/accounts.js";
import { workflowJson, workflowRunJson } from "../payloads/checks.js";

type Job = WorkflowRun["jobs"][number];

const runIn = ({ repo, params }: Request) => found(repo.runs.find((run) => run.id === Number(params.run_id)));
const attemptIn = (r: Request) =>
  found([...runIn(r).earlier, runIn(r)].find(({ attempt }) => attempt === Number(r.params.attempt_number)));
const workflowIn = ({ repo, params: { workflow_id: wanted } }: Request) =>
  found(repo.workflows.find(({ id, path }) => `${id}` === wanted || path.endsWith(`/${wanted}`)));

/** GitHub's search syntax for dates: `>=a`, `<b`, `a..b`, or one day. */
function within(time: string, range: string) {
  const first = (text: string) => Date.parse(text);
  const last = (text: string) => Date.parse(text) + (text.includes("T") ? 0 : 86_399_000);
  const [, sign, text = ""] = /^([<>]=?)?(.*)$/.exec(range) ?? [];
  const [from = "", to = from] = text.split("..");
  const at = Date.parse(time);
  if (sign)
    return { ">": at > last(from), ">=": at >= first(from), "<": at < first(from), "<=": at <= last(from) }[sign];
  return !(at < first(from) || at > last(to));
}

function listRuns({ repo, query, page }: Request, all: WorkflowRun[]) {
  const is = (name: string, ...values: unknown[]) =>
    query[name] === undefined || values.map(String).includes(query[name]);
  const runs = all.filter(
    (run) =>
      is("head_sha", run.sha) &&
      is("branch", run.branch) &&
      is("event", run.event) &&
      is("check_suite_id", run.suite) &&
      is("status", run.conclusion, run.conclusion ? "completed" : "in_progress") &&
      (!query.created || within(run.created, query.created)),
  );
  return { total_count: runs.length, workflow_runs: page(runs.reverse()).map((run) => workflowRunJson(repo, run)) };
}

function jobJson(repo: Repo, run: WorkflowRun, { attempt, check }: Job) {
  const { id, name, status, conclusion, started_at, completed_at, details_url } = check;
  return {
    ...{ id, name, status, conclusion, started_at, completed_at, html_url: details_url },
    ...{ run_id: run.id, run_attempt: attempt, check_run_url: apiUrl(repo, `/check-runs/${id}`) },
    ...{ head_sha: run.sha, head_branch: run.branch, workflow_name: run.workflow.name },
  };
}

function listJobs(request: Request, jobs: Job[]) {
  return {
    total_count: jobs.length,
    jobs: request.page(jobs).map((job) => jobJson(request.repo, runIn(request), job)),
  };
}

export const actionRoutes = [
  route("GET ~/actions/runs", "actions:read", (r) => listRuns(r, r.repo.runs)),
  route("GET ~/actions/runs/{run_id}", "actions:read", (r) => workflowRunJson(r.repo, runIn(r))),
  route("GET ~/actions/runs/{run_id}/jobs", "actions:read", (r) =>
    listJobs(r, r.query.filter === "all" ? runIn(r).jobs : latestJobs(runIn(r))),
  ),
  route("GET ~/actions/runs/{run_id}/attempts/{attempt_number}", "actions:read", (r) =>
    workflowRunJson(r.repo, attemptIn(r)),
  ),
  route("GET ~/actions/runs/{run_id}/attempts/{attempt_number}/jobs", "actions:read", (r) =>
    listJobs(
      r,
      runIn(r).jobs.filter(({ attempt }) => attempt === attemptIn(r).attempt),
    ),
  ),
  route("GET ~/actions/jobs/{job_id}", "actions:read", ({ repo, params }) => {
    const isIt = ({ check }: Job) => check.id === Number(params.job_id);
    const run = found(repo.runs.find(({ jobs }) => jobs.some(isIt)));
    return jobJson(repo, run, found(run.jobs.find(isIt)));
  }),
  route("POST ~/actions/runs/{run_id}/rerun-failed-jobs", "actions:write", (r) => {
    rerunFailedJobs(r.repo, r.by, runIn(r));
    return {};
  }),
  route("GET ~/actions/workflows", "actions:read", ({ repo, page }) => ({
    total_count: repo.workflows.length,
    workflows: page(repo.workflows).map(workflowJson),
  })),
  route("GET ~/actions/workflows/{workflow_id}", "actions:read", (r) => workflowJson(workflowIn(r))),
  route("GET ~/actions/workflows/{workflow_id}/runs", "actions:read", (r) => {
    const workflow = workflowIn(r);
    return listRuns(
      r,
      r.repo.runs.filter((run) => run.workflow === workflow),
    );
  }),
];
