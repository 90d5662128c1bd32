import { isDeepStrictEqual } from "node:util";
import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isStoppedBy } from "../../gates/red-marker/rules/blocking.js";
import { inWaves } from "../../gates/red-marker/rules/update-order.js";
import { Ledger } from "../../ledger/ledger.js";
import type { PullSummary } from "../../ports/pulls.js";
import type { Verdict } from "../../verdict/verdict.js";
import { groupPull, judgeGroups, queuedGroups } from "../judge-group.js";
import { publish } from "../publish.js";
import { markerVerdictOn, pullsByHead } from "./head-verdict.js";
import { openTrackingIssues } from "./tracking.js";

/** The ledger is read again after this many heads or this long, as writes may have waited on the rate limit. */
const RECHECK_LEDGER_AFTER = { heads: 64, ms: 5000 };

/** The open pull requests on one commit, which share a status. */
type Head = { sha: string; pulls: PullSummary[] };

/** Updates the red-marker status of all that a branch's markers can block. No pull request event would do so. */
export async function updateBranch(context: RepoContext, branch: string): Promise<void> {
  // The issue comes first so that each status is written once, with its link.
  const [tracked, open, groups] = await Promise.all([
    attempt(() => openTrackingIssues(context, branch)),
    context.repo.pulls.open(),
    queuedGroups(context),
  ]);
  const judged = await judgeGroups(context, groups, ["red-marker"]);

  const onHead = pullsByHead(open);
  const stopped = open.filter((pull) => isStoppedBy(branch, pull, context.isIntegration));
  const queued = new Set(groups.flatMap((group) => groupPull(group.branch)?.number ?? []));
  const waves = inWaves(stopped, queued).map((wave) => wave.map((sha) => ({ sha, pulls: onHead.get(sha) ?? [] })));
  const written = await writeWaves(context, branch, waves);
  if (stopped.length > 0) await enqueueRetargeted(context, open, new Set(stopped.map(({ head }) => head.sha)));
  for (const fault of [tracked, ...judged.map((group) => group.fault), written])
    if (fault instanceof Failure) throw fault;
}

/** Returns the first failure. A failure on one head does not stop the others. */
async function writeWaves(context: RepoContext, branch: string, waves: Head[][]): Promise<Failure | null> {
  let ledger = new Ledger(context.repo.ledger);
  let fault: Failure | null = null;
  const shown = new Map<Head, Verdict[]>();
  const write = async (head: Head): Promise<void> => {
    const decided = await markerVerdictOn(context, ledger, head.pulls);
    const published = await publish(context, head.sha, decided.verdicts);
    shown.set(head, decided.verdicts);
    fault ??= published.fault ?? decided.fault;
  };

  while (waves.length > 0) {
    const until = context.now().getTime() + RECHECK_LEDGER_AFTER.ms;
    shown.clear();
    do await Promise.all(waves.shift()?.map(write) ?? []);
    while (waves.length > 0 && shown.size < RECHECK_LEDGER_AFTER.heads && context.now().getTime() < until);
    if (!(await ledger.hasMoved())) continue;

    const later = new Ledger(context.repo.ledger);
    if (!isDeepStrictEqual(await markersOf(ledger, branch), await markersOf(later, branch))) {
      // Starting over also corrects any status that just overwrote a newer one.
      context.enqueue({ kind: "branch", branch });
      break;
    }
    // An admitted fix, or another branch's marker, affects only a few heads, so redo just those.
    ledger = later;
    for (const [head, verdicts] of shown)
      if (!isDeepStrictEqual(verdicts, (await markerVerdictOn(context, later, head.pulls)).verdicts))
        waves.unshift([head]);
  }
  return fault;
}

/** What every status on the branch depends on. Null for a ledger that cannot be read. */
async function markersOf(ledger: Ledger, branch: string): Promise<unknown> {
  const log = await attempt(() => ledger.markers());
  if (log instanceof Failure) return null;
  return log.open.filter((marker) => marker.branch === branch).map(({ id, issue }) => [id, issue]);
}

/** A pull request opened or retargeted meanwhile may have had its newer status overwritten, so judge it again. */
async function enqueueRetargeted(
  context: RepoContext,
  before: readonly PullSummary[],
  heads: ReadonlySet<string>,
): Promise<void> {
  const places = new Map(before.map(({ number, trunk, head }) => [number, `${trunk} ${head.sha}`]));
  for (const { number, trunk, head } of await context.repo.pulls.probablyOpen()) {
    if (heads.has(head.sha) && places.get(number) !== `${trunk} ${head.sha}`) context.enqueue({ kind: "pull", number });
  }
}
