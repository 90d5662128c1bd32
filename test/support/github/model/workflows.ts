import { workflowJson, workflowRunJson } from "../payloads/checks.js";
import { createCheckRun } from "./checks.js";
import { emit } from "./emit.js";
import { ACTIONS, type Actor, bot, type Repo, type WorkflowRun } from "./state.js";

/** Job names, which then end as the run does, or each job's own conclusion. */
export type Jobs = string[] | Record<string, string | null>;

export function workflowNamed(
  repo: Repo,
  name: string,
  path = `.github/workflows/${name.toLowerCase().replace(/\W+/g, "-")}.yml`,
) {
  const workflow = repo.workflows.find((each) => each.path === path) ?? { id: repo.world.nextId(), name, path };
  if (!repo.workflows.includes(workflow)) repo.workflows.push(workflow);
  return workflow;
}

/** Plays one attempt of a run. A null conclusion leaves it in progress. */
export function attempt(repo: Repo, by: Actor, run: WorkflowRun, conclusion: string | null, jobs: Jobs) {
  if (run.conclusion || run.attempt === 0) run.attempt++;
  run.conclusion = conclusion;
  repo.world.touch(run);
  const started = conclusion !== "startup_failure" && conclusion !== "stale";
  const ends = Array.isArray(jobs) ? jobs.map((name) => [name, conclusion]) : Object.entries(jobs);
  for (const [name, end] of started ? ends : []) {
    const details_url = `${repo.world.webUrl}/${repo.fullName}/actions/runs/${run.id}/job/${repo.world.nextId()}`;
    createCheckRun(
      repo,
      bot(ACTIONS),
      { name, head_sha: run.sha, conclusion: end, status: "in_progress", details_url },
      run.suite,
    );
  }
  if (!conclusion) return;
  emit(repo, by, "workflow_run", () => ({
    action: "completed",
    workflow: workflowJson(run.workflow),
    workflow_run: workflowRunJson(repo, run),
  }));
}
