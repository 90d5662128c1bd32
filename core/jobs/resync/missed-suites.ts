import { integrationBranches, listedTipOf } from "../../context/repo-context.js";
import { isSameName, SUITE_STATUS } from "../../context/rules/check-reports.js";
import { readEvidence } from "../../gates/red-marker/read-evidence.js";
import { markerSourceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { markerEventsIn, type ResyncContext } from "./resync-context.js";

/** GitHub cannot list a repository's results, so only this many commits of a branch are read. */
const WATCHED_COMMITS = 10;

/** Finds missed failures that should raise a marker, passes that should clear one, and pushes to audit. */
export async function enqueueSuites(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, survey, enqueueInBackground } = resyncContext;
  const events = await markerEventsIn(resyncContext.ledger);
  if (!events || context.policyError) return;
  const { open, seen } = await resyncContext.ledger.markers();
  for (const { sha, branch } of await context.listUnrecorded())
    enqueueInBackground({ kind: "suites", sha, branches: [branch] });

  /** Returns the suites that passed. */
  const checkCommit = async (branch: string, sha: string, suites: string[]): Promise<string[]> => {
    const evidence = await readEvidence(context, branch, sha, suites);
    const markers = open.filter((marker) => marker.branch === branch).map(({ id }) => id);
    const unhandled = evidence.filter((one) => (one.passed ? markers.length > 0 : !seen.includes(markerSourceOf(one))));
    const state = [unhandled, markers, fingerprints.now.policy];
    if (unhandled.length > 0 && fingerprints.changed(`suites ${branch} ${sha}`, state))
      enqueueInBackground({ kind: "suites", sha, branches: [branch] });
    return evidence.filter(({ passed }) => passed).map(({ suite }) => suite);
  };

  for (const branch of new Set([...(await integrationBranches(context)), ...open.map((marker) => marker.branch)])) {
    const tip = await listedTipOf(context, branch);
    if (!tip) continue;
    const isUnmoved = tip === survey.tip && (fingerprints.before[`tip ${branch}`] ?? tip) === tip;
    if (isUnmoved && !survey.mayBeFailing && !open.some((marker) => marker.branch === branch)) {
      fingerprints.now[`tip ${branch}`] = tip;
      continue;
    }
    const line = await context.repo.history.mainline(tip);
    const unseen = line.indexOf(fingerprints.before[`tip ${branch}`] ?? tip);
    let suites = [SUITE_STATUS, ...(context.isIntegration(branch) ? await context.suitesOf(branch) : [])];
    for (const sha of line.slice(0, WATCHED_COMMITS + Math.max(unseen, 0))) {
      // Once a suite has passed, its earlier failures no longer matter.
      const passed = suites.length > 0 ? await checkCommit(branch, sha, suites) : [];
      suites = suites.filter((suite) => !passed.includes(suite));
    }
    if (context.isIntegration(branch)) await enqueueAudits(resyncContext, branch, line);
    fingerprints.now[`tip ${branch}`] = tip;
  }
  for (const { head, results } of await survey.open()) {
    const hasFailed = results.some(({ name, state }) => isSameName(SUITE_STATUS, name) && state !== "success");
    if (hasFailed && !head.isFork && !context.isIntegration(head.branch))
      await checkCommit(head.branch, head.sha, [SUITE_STATUS]);
  }
}

/** Enqueues an audit of each push that no webhook reported. `line` is the first-parent history, newest first. */
async function enqueueAudits(resyncContext: ResyncContext, branch: string, line: readonly string[]): Promise<void> {
  const { context, fingerprints, enqueueInBackground } = resyncContext;
  const { resyncState } = context;
  const [tip] = line;
  if (!resyncState || !tip) return;
  // Stop at a commit already visited, as a force-push can move the branch back to one.
  const visited = new Set([tip]);
  for (let at = fingerprints.before[`tip ${branch}`] ?? tip; !visited.has(at); ) {
    visited.add(at);
    const fromWebhook = await resyncState.pushFrom(branch, at);
    let next = fromWebhook;
    for (const later of line.slice(1, Math.max(line.indexOf(at), 0)).reverse())
      next ??= (await resyncState.pushFrom(branch, later)) && later;
    next ??= tip;
    if (!fromWebhook)
      enqueueInBackground({ kind: "audit", branch, before: at, after: next, at: resyncContext.startedAt });
    at = next;
  }
}
