import type { Repo, WorkflowRun } from "../model/state.js";
import { attempt, type Jobs } from "../model/workflows.js";
import { webUrl } from "../payloads/accounts.js";
import { acting } from "./commit-spec.js";

export function fakeRun(repo: Repo, run: WorkflowRun, jobNames: string[]) {
  const play = (conclusion: string | null, jobs: Jobs) =>
    attempt(repo, acting(repo, "maintainer"), run, conclusion, jobs);
  const running = () =>
    run.jobs.filter((job) => job.attempt === run.attempt && !job.check.conclusion).map(({ check }) => check.name);
  function finish(conclusion = "success", jobs: Jobs = running()) {
    if (run.conclusion) throw new Error("The run is not in progress");
    play(conclusion, jobs);
  }
  return {
    id: run.id,
    sha: run.sha,
    url: webUrl(repo, `/actions/runs/${run.id}`),
    get attempt() {
      return run.attempt;
    },
    get conclusion() {
      return run.conclusion;
    },
    /** A person runs all the jobs again. */
    rerun: (conclusion: string | null = "success", jobs: Jobs = run.conclusion ? jobNames : running()) =>
      play(conclusion, jobs),
    /** Ends the attempt in progress, such as one that was started through the API. */
    finish,
  };
}
