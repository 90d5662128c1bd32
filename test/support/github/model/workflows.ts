import { workflowJson, workflowRunJson } from "../payloads/checks.js";
import { createCheckRun, updateCheckRun } from "./checks.js";
import { emit } from "./emit.js";
import { refuse } from "./refusal.js";
import { ACTIONS, type Actor, bot, type Repo, type WorkflowRun } from "./state.js";

/**
 * Job names, which then end as the run does, or each job's own conclusion. As pairs, two jobs can share a name.
 * The conclusion "time-limit" is a job that ran out of time, which GitHub reports as cancelled.
 */
export type Jobs = (string | [name: string, conclusion: string | null])[] | Record<string, string | null>;

const RERUN_DAYS = 30;
const CANCELLED_BECAUSE: Record<string, string> = {
  "time-limit": "The job has exceeded the maximum execution time of 6h0m0s",
  cancelled: "The run was canceled by @maintainer.",
  superseded: "Canceling since a higher priority waiting request for ci exists",
};
const reported = (end: string | null) => (end && end in CANCELLED_BECAUSE ? "cancelled" : end);

export function workflowNamed(
  repo: Repo,
  name: string,
  path = `.github/workflows/${name.toLowerCase().replace(/\W+/g, "-")}.yml`,
) {
  const known = repo.workflows.find((each) => each.path === path);
  const workflow = known ?? { id: repo.world.nextId(), name, path, state: "active" };
  if (!known) repo.workflows.push(workflow);
  return workflow;
}

export const endsOf = (jobs: Jobs, usual: string | null) =>
  Array.isArray(jobs)
    ? jobs.map((job) => (typeof job === "string" ? ([job, usual] as const) : job))
    : Object.entries(jobs);

/** Under each name, the jobs of the last attempt that ran it. */
export function latestJobs({ jobs }: WorkflowRun) {
  return jobs.filter(
    (job) => !jobs.some((later) => later.check.name === job.check.name && later.attempt > job.attempt),
  );
}

/** Ends the jobs of this attempt that are in progress, and starts the others. */
function playJobs(repo: Repo, run: WorkflowRun, ends: ReturnType<typeof endsOf>) {
  const running = run.jobs.filter(({ attempt, check }) => attempt === run.attempt && !check.conclusion);
  for (const [name, end] of ends) {
    const reason = end && CANCELLED_BECAUSE[end];
    const messages = reason ? [reason, "The operation was canceled."] : [];
    const place = { path: ".github", start_line: 1, end_line: 1, annotation_level: "failure" };
    const output = { annotations: messages.map((message) => ({ ...place, message })) };
    const fields = { name, conclusion: reported(end), status: "in_progress", output };
    const index = running.findIndex(({ check }) => check.name === name);
    const [job] = index < 0 ? [] : running.splice(index, 1);
    if (job) updateCheckRun(repo, bot(ACTIONS), job.check, fields);
    else {
      // A job has the id of its check run, which is the next one to be given out.
      const details_url = `${repo.world.webUrl}/${repo.fullName}/actions/runs/${run.id}/job/${repo.world.nextId() + 1}`;
      const check = createCheckRun(repo, bot(ACTIONS), { ...fields, head_sha: run.sha, details_url }, run.suite);
      run.jobs.push({ attempt: run.attempt, check });
    }
  }
}

const announce = (repo: Repo, by: Actor, run: WorkflowRun, action: string) =>
  emit(repo, by, "workflow_run", () => ({
    action,
    workflow: workflowJson(run.workflow),
    workflow_run: workflowRunJson(repo, run),
  }));

/** Plays one attempt of a run, or the end of the one in progress. A null conclusion leaves it in progress. */
export function attempt(repo: Repo, by: Actor, run: WorkflowRun, conclusion: string | null, jobs: Jobs) {
  if (run.conclusion) run.earlier.push({ ...run });
  if (run.conclusion || run.attempt === 0)
    Object.assign(run, { attempt: run.attempt + 1, startedBy: by.login, started: repo.world.clock.iso() });
  run.conclusion = reported(conclusion);
  repo.world.touch(run);
  if (conclusion !== "startup_failure" && conclusion !== "stale") playJobs(repo, run, endsOf(jobs, conclusion));
  if (conclusion) announce(repo, by, run, "completed");
}

/** The new attempt holds copies of the jobs that passed, and the others in progress. */
export function rerunFailedJobs(repo: Repo, by: Actor, run: WorkflowRun) {
  if (!run.conclusion) refuse(403, "This workflow is already running");
  if (repo.world.clock.now() - Date.parse(run.created) > RERUN_DAYS * 86_400_000)
    refuse(403, "Unable to retry this workflow run because it was created over a month ago");
  if (run.conclusion === "success" || run.conclusion === "startup_failure")
    refuse(403, "This workflow run cannot be retried");
  const jobs: Jobs = latestJobs(run).map(({ check }) => [
    check.name,
    check.conclusion === "success" ? "success" : null,
  ]);
  attempt(repo, by, run, null, jobs);
  announce(repo, by, run, "in_progress");
}
