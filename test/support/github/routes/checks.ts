import { type Request, route } from "../http/route.js";
import { createCheckRun, postStatus, updateCheckRun } from "../model/checks.js";
import { found } from "../model/refusal.js";
import { type CheckRun, type Repo, resolve, type Status } from "../model/state.js";
import { repoJson, userJson } from "../payloads/accounts.js";
import { checkRunJson, checkSuiteJson, statusJson } from "../payloads/checks.js";
import { commitNamed } from "./commits.js";

const allCheckRuns = (repo: Repo) => [...repo.checkRuns.values()].flat();
/** The last item under each key, newest first. */
export const newest = <T extends { id: number }>(items: T[], key: (item: T) => unknown) =>
  [...new Map(items.map((item) => [key(item), item])).values()].sort((a, b) => b.id - a.id);

const runIn = ({ repo, params }: Request) =>
  found(allCheckRuns(repo).find((run) => run.id === Number(params.check_run_id)));
const runsAt = ({ repo, params }: Request) => repo.checkRuns.get(commitNamed(repo, params.ref)) ?? [];
const suiteIn = ({ repo, params }: Request) =>
  allCheckRuns(repo).filter((run) => run.suite === Number(params.check_suite_id));
const withCreator = (repo: Repo, status: Status) => ({
  ...statusJson(status),
  creator: userJson(repo.world, status.by.login),
});

function listRuns({ repo, query, page }: Request, all: CheckRun[]) {
  const { check_name, status, app_id, filter } = query;
  const runs = newest(all, (run) => (filter === "all" ? run.id : `${run.suite} ${run.name}`)).filter(
    (run) =>
      (check_name ?? run.name) === run.name &&
      (status ?? run.status) === run.status &&
      Number(app_id ?? run.app.id) === run.app.id,
  );
  return { total_count: runs.length, check_runs: page(runs).map((run) => checkRunJson(repo, run)) };
}

function combinedStatus({ repo, params, page }: Request) {
  const sha = found(resolve(repo, params.ref));
  const statuses = newest(repo.statuses.get(sha) ?? [], (status) => status.context.toLowerCase()).reverse();
  const any = (...states: string[]) => statuses.some((status) => states.includes(status.state));
  const state = any("failure", "error") ? "failure" : any("pending") || statuses.length === 0 ? "pending" : "success";
  return {
    sha,
    state,
    total_count: statuses.length,
    statuses: page(statuses).map(statusJson),
    repository: repoJson(repo),
  };
}

export const checkRoutes = [
  route("POST ~/check-runs", "checks:write", ({ repo, by, body }) =>
    checkRunJson(repo, createCheckRun(repo, by, body)),
  ),
  route("GET ~/check-runs/{check_run_id}", "checks:read", (r) => checkRunJson(r.repo, runIn(r))),
  route("PATCH ~/check-runs/{check_run_id}", "checks:write", (request) => {
    const run = runIn(request);
    updateCheckRun(request.repo, request.by, run, request.body);
    return checkRunJson(request.repo, run);
  }),
  route("GET ~/check-runs/{check_run_id}/annotations", "checks:read", (r) => r.page(runIn(r).annotations)),
  route("GET ~/commits/{ref}/check-runs", "checks:read", (r) => listRuns(r, runsAt(r))),
  route("GET ~/check-suites/{check_suite_id}", "checks:read", (r) => ({
    ...checkSuiteJson(r.repo, found(suiteIn(r).at(-1))),
    repository: repoJson(r.repo),
  })),
  route("GET ~/check-suites/{check_suite_id}/check-runs", "checks:read", (r) => listRuns(r, suiteIn(r))),
  route("POST ~/statuses/{sha}", "statuses:write", ({ repo, by, params, body }) =>
    withCreator(repo, postStatus(repo, by, params.sha, body)),
  ),
  route("GET ~/commits/{ref}/statuses", "statuses:read", ({ repo, params, page }) =>
    page((repo.statuses.get(found(resolve(repo, params.ref))) ?? []).toReversed()).map((status) =>
      withCreator(repo, status),
    ),
  ),
  route("GET ~/commits/{ref}/status", "statuses:read", combinedStatus),
];
