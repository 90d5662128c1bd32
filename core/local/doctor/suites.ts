import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { onceEach } from "../../base/once.js";
import { clipped } from "../../base/strings.js";
import { readReports } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { isGateName } from "../../verdict/verdict.js";
import type { Activity } from "../protect/ports.js";
import { type Diagnosis, fine, problem, unchecked, warning } from "./rules/diagnosis.js";

/** Checks and statuses can be listed only by commit, at three calls each. */
const COMMITS_SEARCHED = 20;

/** A suite that never reports on a branch can never turn it red. */
export async function diagnoseSuites(
  context: RepoContext,
  activity: Activity,
  branches: readonly string[],
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  for (const branch of branches) {
    const suites = await context.suitesOf(branch);
    if (suites.length === 0)
      found.push(
        warning(
          "suites",
          `no suite is watched on ${branch}, so no failure stops merges`,
          `list your test workflows under suites in ${SETTINGS_PATH}`,
        ),
      );
    else found.push(...(await diagnoseBranch(context, activity, branch, suites)));
  }
  return found;
}

async function diagnoseBranch(
  context: RepoContext,
  activity: Activity,
  branch: string,
  suites: string[],
): Promise<Diagnosis[]> {
  const tip = await context.tipOf(branch);
  const commits = tip ? (await context.repo.history.mainline(tip)).slice(0, COMMITS_SEARCHED) : [];
  const reportsOn = onceEach((commit: string) => attempt(() => readReports(context, commit, suites)));

  const diagnoseSuite = async (suite: string): Promise<Diagnosis> => {
    const ran = fine("suites", `${suite} has run on ${branch}`);
    const asWorkflow = await activity.hasWorkflowRun(suite, branch);
    if (asWorkflow) return ran;
    const hidden = unchecked(
      "suites",
      `the results of ${suite} on ${branch} cannot be read`,
      "run this with a token that can read actions, checks and statuses",
    );
    const names = new Set<string>();
    for (const commit of commits) {
      const reports = await reportsOn(commit);
      if (reports instanceof Failure) return hidden;
      if (evidenceOf(reports, suite, branch)) return ran;
      for (const { name } of [...reports.workflowRuns, ...reports.checkRuns, ...reports.statuses])
        if (!suites.includes(name) && !isGateName(name)) names.add(name);
    }
    if (asWorkflow === null) return hidden;
    const others = names.size > 0 ? `. These did run: ${clipped([...names].join(", "), 200)}` : "";
    const message = `${suite} never ran on ${branch}, so it cannot stop merges there: no workflow run, recent check or recent status has that name${others}`;
    return problem(
      "suites",
      message,
      `correct the name under suites in ${SETTINGS_PATH}, or run ${suite} on pushes to ${branch}`,
    );
  };

  const found: Diagnosis[] = [];
  for (const suite of suites) found.push(await diagnoseSuite(suite));
  return found;
}
