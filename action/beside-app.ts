import { info } from "@actions/core";
import type { Api } from "../core/adapters/github/api.js";
import { requiredOf } from "../core/adapters/github/repository.js";
import { attempt } from "../core/base/failure.js";
import type { Job } from "../core/context/job.js";
import type { Repository } from "../core/ports/repository.js";
import { isGateName } from "../core/verdict/verdict.js";

/** Whether a job is about a head that the App looks after. If that cannot be found out, the Action publishes. */
export async function isLeftToApp(api: Api, repo: Repository, job: Job): Promise<boolean> {
  if (job.kind !== "pull") return false;
  const isLeft = await attempt(async () => {
    const pull = await repo.pulls.get(job.number);
    return pull !== null && appPublishes(api, repo, pull.head.sha, pull.trunk);
  });
  if (isLeft === true) info(`The Teamgate App has posted on #${job.number}, so this step writes nothing there.`);
  return isLeft === true;
}

/**
 * Whether the App is publishing the gates on this commit, so that the Action would only repeat its replies. If a rule
 * of `branch` takes a gate only from someone else, such as Actions, the App's results are not enough.
 */
async function appPublishes(api: Api, repo: Repository, commit: string, branch: string): Promise<boolean> {
  const checks = await repo.results.checkRuns(commit);
  // The Action posts only statuses, so a gate's check run is the App's, or that of a job with the same name.
  const posted = checks.find(({ name, isFromActions }) => isGateName(name) && !isFromActions);
  if (!posted) return false;
  const pinned = (await requiredOf(api, branch)).filter(({ name, appId }) => isGateName(name) && appId > 0);
  return pinned.every(({ appId }) => appId === posted.appId);
}
