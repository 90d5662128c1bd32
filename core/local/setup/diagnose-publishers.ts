import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isGateName } from "../../verdict/verdict.js";
import { mergedWorkflows } from "./merged-workflows.js";
import { type Diagnosis, warning } from "./rules/diagnosis.js";
import type { Poster } from "./rules/rulesets.js";

/** Reports a repository in which both the App and a workflow publish the gates. */
export async function diagnosePublishers(context: RepoContext, poster: Poster | null): Promise<Diagnosis[]> {
  const workflows = (await mergedWorkflows(context))?.filter(({ postsGates }) => postsGates) ?? [];
  if (workflows.length === 0) return [];
  const appPosts = poster?.kind === "app" || (await attempt(() => hasAppPosted(context)));
  if (!appPosts || appPosts instanceof Failure) return [];
  return workflows.map(({ path }) =>
    warning(
      "events",
      `both the App and ${path} publish the gates, so a command can be answered twice`,
      poster?.kind === "action"
        ? "uninstall the App from this repository"
        : `give Teamgate's step in ${path} the input publish: false`,
    ),
  );
}

/** Looks at the newest open pull request, because older ones keep the results of an App that was uninstalled. */
async function hasAppPosted({ repo }: RepoContext): Promise<boolean> {
  const [newest] = (await repo.pulls.open()).toSorted((a, b) => b.number - a.number);
  const checks = newest ? await repo.results.checkRuns(newest.head.sha) : [];
  return checks.some(({ name, isFromActions }) => isGateName(name) && !isFromActions);
}
