import { digestOf } from "../../base/digest.js";
import { inParallel } from "../../base/in-parallel.js";
import { groupBy } from "../../base/lists.js";
import { LONGEST_LAG_MS } from "../../base/stale-read.js";
import { awaitedChecks } from "../../context/read-reports.js";
import { BLOCKED_COMMITS_PATH } from "../../ledger/paths.js";
import type { Settings } from "../../policy/settings.js";
import type { SurveyedOpenPull, SurveyedPull } from "../../ports/activity.js";
import { isGateName } from "../../verdict/verdict.js";
import { RECENT_MS, type ResyncContext, unlessDamaged } from "./resync-context.js";
import { isStamped, readSources, shownResult } from "./stamp.js";

/** No survey shows that an account's role changed or a base was rewritten, so a quiet pull request is judged this often. */
const REJUDGE_AFTER_MS = 7 * 86_400_000;

/** Enqueues each pull request that has changed since the last resync, unless its stamp shows that it was judged. */
export async function enqueueChangedPulls(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, ledger, survey, startedAt } = resyncContext;
  const open = await survey.open();
  if (open.length === 0) return;
  const numbers = open.map(({ number }) => number);
  const sourcesOf = await readSources(context, ledger, numbers);
  const markers = (await unlessDamaged(() => ledger.markers()))?.open ?? [];
  const inherited = await recentlyBlockedCommits(resyncContext);
  const relatedTo = relatedPulls([...open, ...survey.closed]);
  const byBranch = new Map(open.filter(({ head }) => !head.isFork).map((pull) => [pull.head.branch, pull]));

  for (const pull of open) {
    const { number } = pull;
    const listedAt = Date.parse(pull.updatedAt);
    // A stacked pull request ends up in the base of the one beneath it.
    const bases = new Set([pull.base]);
    for (const base of bases) bases.add(byBranch.get(base)?.base ?? base);
    const awaited = awaitedState(pull, context.policy.settings);
    const quietWeeks = Math.max(Math.floor((startedAt - listedAt) / REJUDGE_AFTER_MS), 0);
    const surveyed = digestOf([relatedTo(pull), [...bases], inherited.get(number), awaited, quietWeeks]);
    const state = [surveyed, sourcesOf(number)];
    // Its job's reads may still miss a recent change, so it must be checked again next time.
    const isRecent = (at: string): boolean => Date.parse(at) + LONGEST_LAG_MS > startedAt;
    const hasNewResult = pull.results.some(({ name, at }) => !isGateName(name) && isRecent(at));
    const isUnsure = isRecent(pull.updatedAt) || (awaited.length > 0 && (pull.isPartial || hasNewResult));
    if (!fingerprints.changed(`pull ${number}`, [state, isUnsure]) && !isUnsure) continue;

    // A stamp leaves markers out. While one is open, its branch's job puts the statuses right.
    const marker = await shownResult(context, pull, "red-marker");
    const mayBeBlocked = markers.some(({ branch }) => bases.has(branch) || branch === pull.head.branch);
    const isMarkerRight = marker?.state === "success" || (marker?.state === "failure" && mayBeBlocked);
    if (isUnsure || !isMarkerRight || !(await isStamped(context, pull, state)))
      resyncContext.enqueueInBackground({ kind: "pull", number, listedAt, ...(!isUnsure && { surveyed }) });
  }
}

/** The pull request itself, those that share its verdict, and those whose findings it inherits. */
function relatedPulls(pulls: readonly SurveyedPull[]): (pull: SurveyedPull) => string[] {
  const onHead = groupBy(pulls, ({ head }) => head.sha);
  const fromBranch = groupBy(pulls, ({ head }) => head.label);
  const stateOf = (pull: SurveyedPull): string =>
    `${pull.number} ${pull.state} ${pull.updatedAt} ${pull.head.sha} ${pull.base}`;
  return ({ head }) => [...(onHead.get(head.sha) ?? []), ...(fromBranch.get(head.label) ?? [])].map(stateOf).sort();
}

/** A new result or a resolved thread does not change a pull request's `updatedAt`. Most policies depend on neither. */
function awaitedState({ results, workflowRuns, threads }: SurveyedOpenPull, settings: Settings): unknown[] {
  if (awaitedChecks(settings.policies).length === 0 && settings.reviewers.length === 0) return [];
  const others = results.filter(({ name }) => !isGateName(name)).map((result) => JSON.stringify(result));
  return [others.sort(), workflowRuns, threads];
}

/** The job that records a blocking finding may stop before it reaches the other pull requests that hold the commit. */
async function recentlyBlockedCommits(resyncContext: ResyncContext): Promise<Map<number, string>> {
  const { context, ledger, survey, startedAt } = resyncContext;
  const tip = survey.ledger;
  const held = new Map<number, string>();
  const files = tip?.kind === "at" ? await context.repo.activity.hashes(tip.commit, [BLOCKED_COMMITS_PATH]) : null;
  if (!files?.get(BLOCKED_COMMITS_PATH)) return held;
  const events = await unlessDamaged(() => ledger.events(BLOCKED_COMMITS_PATH));
  const recent = (events ?? []).filter(({ at }) => Date.parse(at) > startedAt - RECENT_MS);
  const holders = await inParallel(recent, async ({ commit }) => (commit ? context.repo.pulls.openWith(commit) : []));
  for (const [index, event] of recent.entries())
    for (const number of holders[index] ?? [])
      if (event.type === "commit.blocked" && number !== event.pull) held.set(number, event.source);
  return held;
}
