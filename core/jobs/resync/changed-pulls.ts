import { LONGEST_LAG_MS } from "../../base/stale-read.js";
import { awaitedChecks, readReports } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { REPAIRS_PATH, threadPath } from "../../ledger/paths.js";
import type { PullSummary } from "../../ports/pulls.js";
import { markerEventsIn } from "./missed-markers.js";
import type { ResyncContext } from "./resync-context.js";

/** Enqueues each pull request whose fingerprint changed. That covers all its verdicts depend on, except markers. */
export async function enqueueChangedPulls(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, ledger } = resyncContext;
  const [open, closed, tip] = await Promise.all([
    resyncContext.open(),
    context.repo.activity.recentlyClosed(),
    ledger.tip(),
  ]);
  const paths = [REPAIRS_PATH, ...open.map(({ number }) => threadPath(number))];
  const files = tip.kind === "at" ? await context.repo.activity.hashes(tip.commit, paths) : null;
  const common = [fingerprints.now.policy, (await markerEventsIn(ledger)) === null, files?.get(REPAIRS_PATH) ?? null];
  const relatedPullsOf = relatedPulls([...open, ...closed]);

  for (const pull of open) {
    const { number, trunk, head, updatedAt } = pull;
    const listedAt = Date.parse(updatedAt);
    const state = [
      common,
      relatedPullsOf(pull),
      files?.get(threadPath(number)) ?? null,
      context.isIntegration(trunk) && (await context.suitesOf(trunk)).length > 0,
      await awaitedResults(context, head.sha),
      // Its job's reads may still miss a recent change, so it must be checked again next time.
      listedAt + LONGEST_LAG_MS > resyncContext.startedAt && resyncContext.startedAt,
    ];
    if (fingerprints.changed(`pull ${number}`, state))
      resyncContext.enqueueInBackground({ kind: "pull", number, listedAt });
  }
}

/** The pull request itself, those that share its verdict, and those whose findings it inherits. */
function relatedPulls(pulls: readonly PullSummary[]): (pull: PullSummary) => string[] {
  const byKey = new Map<string, string[]>();
  for (const { number, head, trunk, updatedAt, state } of pulls) {
    for (const key of [head.sha, head.label]) {
      const group = byKey.get(key) ?? [];
      group.push(`${number} ${state} ${updatedAt} ${head.sha} ${trunk}`);
      byKey.set(key, group);
    }
  }
  return ({ head }) => [head.sha, head.label].flatMap((key) => byKey.get(key) ?? []).sort();
}

/** A new check result does not change a pull request's `updatedAt`, so results are read separately. */
async function awaitedResults(context: RepoContext, head: string): Promise<unknown> {
  const names = awaitedChecks(context.policy.settings.policies);
  if (names.length === 0) return null;
  const { statuses, checkRuns, workflowRuns } = await readReports(context, head, names);
  return [...statuses, ...checkRuns, ...workflowRuns].filter((result) =>
    names.some((name) => isSameName(name, result.name)),
  );
}
