import { info } from "@actions/core";
import type { Api } from "../core/adapters/github/api.js";
import { orElse } from "../core/adapters/github/client.js";
import { attempt } from "../core/base/attempt.js";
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
  return posted !== undefined && (await appsPinned(api, branch)).every((id) => id === posted.appId);
}

/** The ids of the Apps that the rules of a branch take a gate's result from. */
async function appsPinned(api: Api, branch: string): Promise<number[]> {
  const ruled = api.pages(
    `pinned by rules ${branch}`,
    (where) => api.rest.repos.getBranchRules({ ...where, branch }),
    (rules) =>
      rules.map((rule) =>
        (rule.type === "required_status_checks" ? (rule.parameters?.required_status_checks ?? []) : []).map(
          ({ context, integration_id }) => ({ context, id: integration_id ?? 0 }),
        ),
      ),
  );
  const classic = api.fresh(
    `pinned by protection ${branch}`,
    (where) => api.rest.repos.getBranch({ ...where, branch }),
    ({ protection }) =>
      (protection?.required_status_checks?.checks ?? []).map(({ context, app_id }) => ({ context, id: app_id ?? 0 })),
  );
  // A private repository on the free plan has no rules, and says so with a 403.
  const required = (await Promise.all([orElse([403, 404], [], ruled), orElse([404], [], classic)])).flat(2);
  return required.filter(({ context, id }) => isGateName(context) && id > 0).map(({ id }) => id);
}
