import { once } from "../../base/once.js";
import type { JobOf } from "../../context/job.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { isSameName, SUITE_STATUS } from "../../context/rules/check-reports.js";
import { type CommitEvidence, readEvidence } from "../../gates/red-marker/read-evidence.js";
import type { Evidence } from "../../gates/red-marker/rules/suite-evidence.js";
import { Ledger } from "../../ledger/ledger.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { QUEUE_PREFIX } from "../judge-group.js";

export type BranchEvidence = CommitEvidence & { tip: string };

/** Whether a job is about this suite. One that names none is about all. */
export function isAboutSuite({ name }: JobOf<"suites">, suite: string): boolean {
  return !name || isSameName(suite, name);
}

/** A pass matters only if it can clear a marker. */
function matters({ passed }: Evidence, { policy }: RepoContext): boolean {
  return !passed || policy.settings.policies["red-clears"] === "on-green";
}

/** The suite results on one commit, for each branch that contains it. */
export async function branchEvidence(context: RepoContext, job: JobOf<"suites">): Promise<BranchEvidence[]> {
  const { sha } = job;
  const { history } = context.repo;
  const found: BranchEvidence[] = [];
  let isIntegrated = false;
  for (const branch of await integrationBranches(context)) {
    const suites = [SUITE_STATUS, ...(await context.suitesOf(branch))].filter((suite) => isAboutSuite(job, suite));
    const tip = suites.length > 0 && (await context.tipOf(branch));
    if (!tip || !(await history.contains(tip, sha))) continue;
    isIntegrated = true;
    // A merged pull request's own commits are in the branch too, but what ran on them tested the pull request.
    const wasTip = once(async () => tip === sha || (await history.mainline(tip)).includes(sha));
    for (const evidence of await readEvidence(context, branch, sha, suites)) {
      if (!matters(evidence, context)) continue;
      if (evidence.namesBranch || evidence.suite === SUITE_STATUS || (await wasTip())) found.push({ ...evidence, tip });
    }
  }
  return isAboutSuite(job, SUITE_STATUS) && !isIntegrated ? evidenceElsewhere(context, job) : found;
}

/** A status names no branch. It counts for the branches whose tip is the commit, or else for those the webhook named. */
async function evidenceElsewhere(context: RepoContext, job: JobOf<"suites">): Promise<BranchEvidence[]> {
  const { sha, branches: hints = [] } = job;
  const { history, ledger } = context.repo;
  const [evidence] = await readEvidence(context, "", sha, [SUITE_STATUS]);
  if (!evidence || !matters(evidence, context)) return [];
  const named = evidence.passed
    ? (await new Ledger(ledger).markers()).open.filter(({ suite }) => suite).map(({ branch }) => branch)
    : await history.branchesAt(sha);
  const found: BranchEvidence[] = [];
  for (const branch of new Set(named.length > 0 ? named : hints)) {
    // Nothing is merged from these, so their marker would stop nothing and stay for ever.
    if (branch === LEDGER_BRANCH || branch.startsWith(QUEUE_PREFIX)) continue;
    const tip = await context.tipOf(branch);
    if (tip && (await history.contains(tip, sha))) found.push({ ...evidence, branch, tip });
  }
  return found;
}
