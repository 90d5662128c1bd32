import { attempt, Failure } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import { onceEach } from "../../base/once.js";
import { clipped } from "../../base/strings.js";
import { readReports } from "../../context/read-reports.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { isGateName } from "../../verdict/verdict.js";
import { ifVisible } from "../protect/administration.js";
import { hasWorkflowRun } from "./activity.js";
import type { DoctorContext } from "./diagnose.js";
import { type Diagnosis, fine, hidden, problem, warning } from "./rules/diagnosis.js";

/** Checks and statuses can be listed only by commit, at three calls each. */
const COMMITS_SEARCHED = 20;

/** A suite that never reports on a branch can never turn it red. */
export async function diagnoseSuites(doctor: DoctorContext): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  for (const branch of doctor.branches) found.push(...(await diagnoseBranch(doctor, branch)));
  return found;
}

async function diagnoseBranch({ context, api }: DoctorContext, branch: string): Promise<Diagnosis[]> {
  const suites = await context.suitesOf(branch);
  if (suites.length === 0) {
    const repair = `list your test workflows under suites in ${SETTINGS_PATH}`;
    return [warning("suites", `no suite is watched on ${branch}, so no failure stops merges`, repair)];
  }
  const tip = await context.tipOf(branch);
  const commits = tip ? (await context.repo.history.mainline(tip)).slice(0, COMMITS_SEARCHED) : [];
  const reportsOn = onceEach((commit: string) => attempt(() => readReports(context, commit, suites)));

  return inParallel(suites, async (suite) => {
    const ran = fine("suites", `${suite} has run on ${branch}`);
    const asWorkflow = await ifVisible(hasWorkflowRun(api, suite, branch));
    if (asWorkflow) return ran;
    const needs = "run this with a token that can read actions, checks and statuses";
    const unreadable = hidden("suites", `the results of ${suite} on ${branch}`, needs);
    const names = new Set<string>();
    for (const commit of commits) {
      const reports = await reportsOn(commit);
      if (reports instanceof Failure) return unreadable;
      if (evidenceOf(reports, suite, branch)) return ran;
      for (const { name } of [...reports.workflowRuns, ...reports.checkRuns, ...reports.statuses])
        if (!suites.includes(name) && !isGateName(name)) names.add(name);
    }
    if (asWorkflow === null) return unreadable;
    const others = names.size > 0 ? `. These did run: ${clipped([...names].join(", "), 200)}` : "";
    const message = `${suite} never ran on ${branch}, so it cannot stop merges there: no workflow run, recent check or recent status has that name${others}`;
    const repair = `correct the name under suites in ${SETTINGS_PATH}, or run ${suite} on pushes to ${branch}`;
    return problem("suites", message, repair);
  });
}
