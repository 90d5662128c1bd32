import { contains } from "../git/history.js";
import {
  branchesOf,
  type CheckRun,
  openPullsOf,
  type Repo,
  type Status,
  type Workflow,
  type WorkflowRun,
} from "../model/state.js";
import { apiUrl, appJson, repoJson, userJson, webUrl } from "./accounts.js";
import { commitJson, simpleCommitJson } from "./commits.js";

/** GitHub leaves pull requests from forks out of this list. */
function pullsAt(repo: Repo, sha: string) {
  const end = (ref: string, at: string) => ({ ref, sha: at, repo: { id: repo.id, name: repo.name } });
  return openPullsOf(repo)
    .filter((pull) => pull.headSha === sha && pull.headRepo === repo)
    .map((pull) => ({
      id: pull.id,
      number: pull.number,
      head: end(pull.headRef, sha),
      base: end(pull.baseRef, pull.baseSha),
    }));
}

function branchesWith(repo: Repo, sha: string, most: number) {
  const branches = [];
  for (const branch of branchesOf(repo))
    if (contains(repo.git, branch.sha, sha) && branches.push(branch) === most) break;
  return branches;
}

export function checkSuiteJson(repo: Repo, { suite, head_sha, app, status, conclusion }: CheckRun) {
  const workflow = repo.runs.find((run) => run.suite === suite);
  const pushed = () => branchesOf(repo).find((branch) => branch.sha === head_sha) ?? branchesWith(repo, head_sha, 1)[0];
  const head_branch = workflow ? (workflow.headRepo === repo ? workflow.branch : null) : (pushed()?.name ?? null);
  const head = {
    head_sha,
    head_branch,
    head_commit: simpleCommitJson(repo, head_sha),
    pull_requests: pullsAt(repo, head_sha),
  };
  return { id: suite, status, conclusion, app: appJson(repo.world, app), ...head };
}

export function checkRunJson(repo: Repo, run: CheckRun, inWebhook = false) {
  const { app, suite, output, annotations, ...fields } = run;
  const html_url = webUrl(repo, `/runs/${run.id}`);
  return {
    ...fields,
    html_url,
    details_url: run.details_url ?? html_url,
    app: appJson(repo.world, app),
    check_suite: inWebhook ? checkSuiteJson(repo, run) : { id: suite },
    output: { ...output, annotations_count: annotations.length },
    pull_requests: pullsAt(repo, run.head_sha),
  };
}

export function statusJson({ by, created, ...fields }: Status) {
  return { ...fields, created_at: created, updated_at: created };
}

export function statusEventJson(repo: Repo, sha: string, status: Status) {
  const branches = branchesWith(repo, sha, 10).map((branch) => ({ name: branch.name, commit: { sha: branch.sha } }));
  return { ...statusJson(status), sha, name: repo.fullName, branches, commit: commitJson(repo, repo.git.commit(sha)) };
}

export const workflowJson = (workflow: Workflow) => ({ ...workflow });

export function workflowRunJson(repo: Repo, run: WorkflowRun) {
  const { id, event, conclusion, workflow, runName } = run;
  const title = /^(push|pull_request)$/.test(event) ? repo.git.commit(run.sha).message.split("\n")[0] : workflow.name;
  const actor = userJson(repo.world, "maintainer");
  return {
    ...{ id, event, conclusion, status: conclusion ? "completed" : "in_progress", actor },
    triggering_actor: userJson(repo.world, run.startedBy),
    previous_attempt_url: run.attempt > 1 ? apiUrl(repo, `/actions/runs/${id}/attempts/${run.attempt - 1}`) : null,
    ...{
      name: runName ?? workflow.name,
      display_title: runName ?? title,
      path: workflow.path,
      workflow_id: workflow.id,
    },
    ...{
      run_number: repo.runs.findIndex((each) => each.id === id) + 1,
      run_attempt: run.attempt,
      check_suite_id: run.suite,
    },
    ...{ head_sha: run.sha, head_branch: run.branch, head_commit: simpleCommitJson(repo, run.sha) },
    ...{ created_at: run.created, updated_at: run.updated, run_started_at: run.started ?? run.created },
    html_url: webUrl(repo, `/actions/runs/${id}`),
    repository: repoJson(repo),
    head_repository: repoJson(run.headRepo),
    pull_requests: run.headRepo === repo ? pullsAt(repo, run.sha) : [],
  };
}
