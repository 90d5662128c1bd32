import { unique } from "../../base/lists.js";
import type { Role } from "../../policy/commenter.js";
import type { Repository } from "../../ports/repository.js";
import { activityOf } from "./activity.js";
import type { Api } from "./api.js";
import { orElse, orMissing } from "./client.js";
import { filesOf } from "./files.js";
import { historyOf } from "./history.js";
import { type LastWrites, ledgerStoreOf } from "./ledger-store.js";
import { pullsOf } from "./pulls.js";
import { pushesOf } from "./pushes.js";
import { orNoBranch } from "./refs.js";
import { resultsOf } from "./results.js";
import { reviewThreadsOf } from "./review-threads.js";
import { threadsOf } from "./threads.js";

export function repositoryOf(api: Api, self: () => Promise<string>, lastWrites?: LastWrites): Repository {
  const [files, history] = [filesOf(api), historyOf(api)];
  return {
    name: api.name,
    self,
    about: () =>
      api.fresh("about", api.rest.repos.get, {}, (data) => ({
        defaultBranch: data.default_branch,
        isPrivate: data.private,
        url: data.html_url,
      })),
    roleOf: (login) => roleOf(api, login),
    requiredChecks: async (branch, age) =>
      (age === "recalled" && api.recall<string[]>(`required ${branch}`)) ||
      api.remember(`required ${branch}`, unique((await requiredOf(api, branch)).map(({ name }) => name))),
    activity: activityOf(api),
    files,
    history,
    pulls: pullsOf(api),
    pushes: pushesOf(api),
    results: resultsOf(api),
    reviewThreads: reviewThreadsOf(api),
    threads: threadsOf(api, self),
    ledger: ledgerStoreOf(api, files, history, lastWrites),
  };
}

export const WORKFLOW_LOGIN = "github-actions[bot]";

/** Only a user's token can call `GET /user`. Any other is assumed to be a workflow's. */
export function loginOfToken(api: Api): Promise<string> {
  return api.pinned("self", async () => {
    const user = await orElse([403, 404], null, api.rest.users.getAuthenticated());
    return user?.data.login.toLowerCase() ?? WORKFLOW_LOGIN;
  });
}

function roleOf(api: Api, username: string): Promise<Role> {
  const ask = (): Promise<Role> =>
    api.fresh("role", api.rest.repos.getCollaboratorPermissionLevel, { username }, ({ permission, role_name }) => {
      // `permission` shows maintain as write; `role_name` may be a custom role.
      if (permission === "admin" || role_name === "maintain") return "maintain";
      return permission === "write" ? "write" : "none";
    });
  return orMissing<Role, Role>("none", ask);
}

/** `appId` is the App that a rule takes the result from, or not above 0 if anyone may post it. */
type RequiredCheck = { name: string; appId: number };

/** What rulesets and classic protection require of a branch. A name comes once for each rule that has it. */
export async function requiredOf(api: Api, branch: string): Promise<RequiredCheck[]> {
  const ruled = (): Promise<RequiredCheck[]> =>
    api.pages("required by rules", api.rest.repos.getBranchRules, { branch }, (rules) =>
      rules
        .flatMap((rule) => (rule.type === "required_status_checks" && rule.parameters?.required_status_checks) || [])
        .map(({ context, integration_id }) => ({ name: context, appId: integration_id ?? 0 })),
    );
  const classic = (): Promise<RequiredCheck[]> =>
    api.fresh("required by protection", api.rest.repos.getBranch, { branch }, ({ protection }) => {
      const { contexts = [], checks = [] } = protection?.required_status_checks ?? {};
      return contexts.map((name) => ({ name, appId: checks.find(({ context }) => context === name)?.app_id ?? 0 }));
    });
  // A private repository on the free plan has no rules, and says so with a 403.
  return (await Promise.all([orElse([403], [], orMissing([], ruled)), orNoBranch(api, branch, [], classic)])).flat();
}
