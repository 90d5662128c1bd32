import { integrationBranches, listedTipOf } from "../../context/repo-context.js";
import { isSameName, SUITE_STATUS } from "../../context/rules/check-reports.js";
import { readEvidence } from "../../gates/red-marker/read-evidence.js";
import { markerSourceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { RECENT_MS, type ResyncContext, unlessDamaged } from "./resync-context.js";

/** GitHub cannot list a repository's results, so a branch's new or recent commits are read, and this many more. */
const WATCHED_COMMITS = 10;

/** Finds missed failures that should raise a marker, passes that should clear one, and pushes to audit. */
export async function enqueueSuites(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, ledger, startedAt, survey, enqueueInBackground } = resyncContext;
  const log = await unlessDamaged(() => ledger.markers());
  if (!log || context.policyError) return;
  for (const { sha, branch } of await context.listUnrecorded())
    enqueueInBackground({ kind: "suites", sha, branches: [branch] });

  const redBranches = log.open.map(({ branch }) => branch);
  for (const branch of new Set([...(await integrationBranches(context)), ...redBranches])) {
    const tip = await listedTipOf(context, branch);
    if (!tip) continue;
    const lastTip = fingerprints.before[`tip ${branch}`] ?? tip;
    // The survey shows ten commits. If they are all recent, a suite may just have failed on an earlier one.
    const mayBeFailing = survey.mayBeFailing || survey.tenthCommitAt >= startedAt - RECENT_MS;
    const isQuiet = tip === survey.tip && tip === lastTip && !mayBeFailing && !redBranches.includes(branch);
    if (!isQuiet) await checkBranch(resyncContext, branch, tip, lastTip);
    fingerprints.now[`tip ${branch}`] = tip;
  }
  for (const { head, results } of await survey.open()) {
    const hasFailed = results.some(({ name, state }) => isSameName(SUITE_STATUS, name) && state !== "success");
    if (hasFailed && !head.isFork && !context.isIntegration(head.branch))
      await checkCommit(resyncContext, head.branch, head.sha, [SUITE_STATUS]);
  }
}

async function checkBranch(resyncContext: ResyncContext, branch: string, tip: string, lastTip: string): Promise<void> {
  const { context, startedAt } = resyncContext;
  const { history } = context.repo;
  const line = await history.mainline(tip);
  // The last tip is not in the line after a force-push, or after more commits than one page holds.
  const newCount = line.includes(lastTip) ? line.indexOf(lastTip) : line.length;
  // A suite on a recent commit may have ended since the last resync read it.
  const recentCount = line.indexOf(await history.mainlineAt(tip, startedAt - RECENT_MS));
  let suites = [SUITE_STATUS, ...(context.isIntegration(branch) ? await context.suitesOf(branch) : [])];
  for (const sha of line.slice(0, Math.max(newCount, recentCount) + WATCHED_COMMITS)) {
    // Once a suite has passed, its earlier failures no longer matter.
    const passed = suites.length > 0 ? await checkCommit(resyncContext, branch, sha, suites) : [];
    suites = suites.filter((suite) => !passed.includes(suite));
  }
  if (context.isIntegration(branch)) await enqueueAudits(resyncContext, branch, line, lastTip);
}

/** Enqueues the commit if it has a result that the ledger does not reflect. Returns the suites that passed on it. */
async function checkCommit(
  resyncContext: ResyncContext,
  branch: string,
  sha: string,
  suites: string[],
): Promise<string[]> {
  const { context, fingerprints, ledger, enqueueInBackground } = resyncContext;
  const { open, seen } = await ledger.markers();
  const evidence = await readEvidence(context, branch, sha, suites);
  const markers = open.filter((marker) => marker.branch === branch).map(({ id }) => id);
  const unhandled = evidence.filter((one) => (one.passed ? markers.length > 0 : !seen.includes(markerSourceOf(one))));
  const state = [unhandled, markers, fingerprints.now.policy];
  if (unhandled.length > 0 && fingerprints.changed(`suites ${branch} ${sha}`, state))
    enqueueInBackground({ kind: "suites", sha, branches: [branch] });
  return evidence.filter(({ passed }) => passed).map(({ suite }) => suite);
}

/** Enqueues an audit of each push that no webhook reported. `line` is the first-parent history, newest first. */
async function enqueueAudits(
  resyncContext: ResyncContext,
  branch: string,
  line: string[],
  lastTip: string,
): Promise<void> {
  const { context, startedAt, enqueueInBackground } = resyncContext;
  const { resyncState } = context;
  const [tip] = line;
  if (!resyncState || !tip) return;
  // A push that was missed ended where the next reported one began, or else at the tip.
  const endOfMissedPush = async (before: string): Promise<string> => {
    for (const later of line.slice(1, Math.max(line.indexOf(before), 0)).reverse())
      if (await resyncState.pushFrom(branch, later)) return later;
    return tip;
  };
  // Stop at a commit already visited, as a force-push can move the branch back to one.
  const visited = new Set([tip]);
  let before = lastTip;
  while (!visited.has(before)) {
    visited.add(before);
    const reported = await resyncState.pushFrom(branch, before);
    const after = reported ?? (await endOfMissedPush(before));
    if (!reported) enqueueInBackground({ kind: "audit", branch, before, after, at: startedAt });
    before = after;
  }
}
