import { once } from "../../base/once.js";
import { readReports } from "../../context/read-reports.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { SUITE_STATUS } from "../../context/rules/check-reports.js";
import { type Evidence, evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { Ledger } from "../../ledger/ledger.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { QUEUE_PREFIX } from "../judge-group.js";

export interface BranchEvidence extends Evidence {
  sha: string;
  branch: string;
  tip: string;
}

export interface Search {
  sha: string;
  /** Branches that contain the commit, according to the webhook. */
  hints: readonly string[];
  wantsSuite(name: string): boolean;
  wantsPasses: boolean;
}

/** The suite results on one commit, for each branch that contains it. */
export async function branchEvidence(context: RepoContext, search: Search): Promise<BranchEvidence[]> {
  const { sha, wantsSuite, wantsPasses } = search;
  const { history } = context.repo;
  const found: BranchEvidence[] = [];
  let isIntegrated = false;
  for (const branch of await integrationBranches(context)) {
    const suites = [SUITE_STATUS, ...(await context.suitesOf(branch))].filter(wantsSuite);
    const tip = suites.length > 0 && (await context.tipOf(branch));
    if (!tip || !(await history.contains(tip, sha))) continue;
    isIntegrated = true;
    const reports = await readReports(context, sha, suites);
    // A merged pull request's own commits are in the branch too, but what ran on them tested the pull request.
    const wasTip = once(async () => tip === sha || (await history.mainline(tip)).includes(sha));
    for (const evidence of suites.flatMap((suite) => evidenceOf(reports, suite, branch) ?? [])) {
      if (evidence.passed && !wantsPasses) continue;
      if (evidence.namesBranch || evidence.suite === SUITE_STATUS || (await wasTip()))
        found.push({ ...evidence, sha, branch, tip });
    }
  }
  return wantsSuite(SUITE_STATUS) && !isIntegrated ? evidenceElsewhere(context, search) : found;
}

/** A status names no branch. It counts for the branches whose tip is the commit, or else for those the webhook named. */
async function evidenceElsewhere(context: RepoContext, { sha, hints, wantsPasses }: Search): Promise<BranchEvidence[]> {
  const { history, ledger } = context.repo;
  const evidence = evidenceOf(await readReports(context, sha, [SUITE_STATUS]), SUITE_STATUS, "");
  if (!evidence || (evidence.passed && !wantsPasses)) return [];
  const named = evidence.passed
    ? (await new Ledger(ledger).markers()).open.filter(({ suite }) => suite).map(({ branch }) => branch)
    : await history.branchesAt(sha);
  const found: BranchEvidence[] = [];
  for (const branch of new Set(named.length > 0 ? named : hints)) {
    // Nothing is merged from these, so their marker would stop nothing and stay for ever.
    if (branch === LEDGER_BRANCH || branch.startsWith(QUEUE_PREFIX)) continue;
    const tip = await context.tipOf(branch);
    if (tip && (await history.contains(tip, sha))) found.push({ ...evidence, sha, branch, tip });
  }
  return found;
}
