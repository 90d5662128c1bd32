import { type Request, route } from "../http/route.js";
import { found } from "../model/refusal.js";
import type { WorkflowRun } from "../model/state.js";
import { workflowJson, workflowRunJson } from "../payloads/checks.js";
import { newest } from "./checks.js";

const runIn = ({ repo, params }: Request) => found(repo.runs.find((run) => run.id === Number(params.run_id)));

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

export const actionRoutes = [
  route("GET ~/actions/runs", "actions:read", (r) => listRuns(r, r.repo.runs)),
  route("GET ~/actions/runs/{run_id}", "actions:read", (r) => workflowRunJson(r.repo, runIn(r))),
  route("GET ~/actions/runs/{run_id}/jobs", "actions:read", (request) => {
    const run = runIn(request);
    const checks = (request.repo.checkRuns.get(run.sha) ?? []).filter((check) => check.suite === run.suite);
    const jobs = newest(checks, (check) => (request.query.filter === "all" ? check.id : check.name)).reverse();
    const shared = { run_id: run.id, head_sha: run.sha, head_branch: run.branch, workflow_name: run.workflow.name };
    const json = request.page(jobs).map(({ id, name, status, conclusion, started_at, completed_at, details_url }) => ({
      id,
      name,
      status,
      conclusion,
      started_at,
      completed_at,
      html_url: details_url,
      ...shared,
    }));
    return { total_count: jobs.length, jobs: json };
  }),
  route("GET ~/actions/workflows", "actions:read", ({ repo, page }) => ({
    total_count: repo.workflows.length,
    workflows: page(repo.workflows).map(workflowJson),
  })),
  route("GET ~/actions/workflows/{workflow_id}/runs", "actions:read", (request) => {
    const { repo, params } = request;
    const workflow = found(
      repo.workflows.find(({ id, path }) => `${id}` === params.workflow_id || path.endsWith(`/${params.workflow_id}`)),
    );
    return listRuns(
      request,
      repo.runs.filter((run) => run.workflow === workflow),
    );
  }),
];
