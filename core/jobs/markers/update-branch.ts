import { isDeepStrictEqual } from "node:util";
import { attempt, Failure } from "../../base/failure.js";
import { once } from "../../base/once.js";
import { firstFault } from "../../base/write-postponed.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isStoppedBy } from "../../gates/red-marker/rules/markers.js";
import type { Marker } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import type { PullSummary } from "../../ports/pulls.js";
import type { Verdict } from "../../verdict/verdict.js";
import { groupJudge, groupPull, queuedGroups } from "../judge-group.js";
import { publish } from "../publish.js";
import { markerVerdictOn, pullsByHead } from "../pull/inspect-pull.js";
import { openTrackingIssues } from "./tracking.js";
import { withUrgencyFor } from "./update-rulesets.js";

/** How many heads are updated concurrently. More would let one branch's update delay other jobs. */
const WAVE_SIZE = 4;

/** The ledger is read again after this many heads or this long, as writes may have waited on the rate limit. */
const RECHECK_LEDGER_AFTER = { heads: 64, ms: 5000 };

/** The open pull requests on one commit, which share a status. */
type Head = { sha: string; pulls: PullSummary[] };

/** Updates the red-marker status of all that a branch's markers can block. No pull request event would do so. */
export async function updateBranch(context: RepoContext, branch: string): Promise<void> {
  const [open, groups] = await Promise.all([context.repo.pulls.open(), queuedGroups(context)]);
  const judgeGroup = groupJudge(context, ["red-marker"]);
  const faults: (Failure | null)[] = [];
  for (const group of groups) faults.push((await judgeGroup(group)).fault);

  const onHead = pullsByHead(open);
  const stopped = open.filter((pull) => isStoppedBy(branch, pull, context.isIntegration));
  const queued = new Set(groups.flatMap((group) => groupPull(group.branch)?.number ?? []));
  const waves = inWaves(stopped, queued).map((wave) => wave.map((sha) => ({ sha, pulls: onHead.get(sha) ?? [] })));
  const track = once(() => attempt(() => openTrackingIssues(context, branch)));
  const written = await writeWaves(await withUrgencyFor(context, branch), branch, waves, track);
  const tracked = await track();
  // The groups' statuses were written before the issue that they link to.
  if (tracked === true) for (const group of groups) context.enqueue(group);
  if (stopped.length > 0) await enqueueRetargeted(context, open, new Set(stopped.map(({ head }) => head.sha)));
  const fault = firstFault([tracked, ...faults, written]);
  if (fault) throw fault;
}

/** The heads to update, in waves of one kind: in the merge queue, then auto-merge, then others, then drafts. */
function inWaves(pulls: readonly PullSummary[], queued: ReadonlySet<number>): string[][] {
  const rank = ({ number, draft, autoMerge }: PullSummary): number => {
    if (queued.has(number)) return 0;
    if (draft) return 3;
    return autoMerge ? 1 : 2;
  };
  const waves: { rank: number; heads: string[] }[] = [];
  for (const [sha, [pull]] of pullsByHead(pulls.toSorted((a, b) => rank(a) - rank(b) || b.number - a.number))) {
    if (!pull) continue;
    const last = waves.at(-1);
    if (last?.rank === rank(pull) && last.heads.length < WAVE_SIZE) last.heads.push(sha);
    else waves.push({ rank: rank(pull), heads: [sha] });
  }
  return waves.map(({ heads }) => heads);
}

/**
 * Returns the first failure. A failure on one head does not stop the others. `track` opens the tracking issue. It
 * starts after the first wave and no block waits for it, so only the heads blocked meanwhile need a second status.
 */
async function writeWaves(
  context: RepoContext,
  branch: string,
  waves: Head[][],
  track: () => Promise<unknown>,
): Promise<Failure | null> {
  let ledger = new Ledger(context.repo.ledger);
  let fault: Failure | null = null;
  // The ledger is read again as soon as the issue exists, so that the next statuses link to it.
  let wasJustTracked = false;
  const tracked = once(async () => {
    // `updateBranch` reports its failure.
    await Promise.allSettled([track()]);
    wasJustTracked = true;
  });
  const shown = new Map<Head, Verdict[]>();
  const withoutLink: Head[] = [];
  const write = async (head: Head): Promise<void> => {
    const decided = await markerVerdictOn(context, ledger, head.pulls);
    const published = await publish(context, head.sha, decided.verdicts);
    shown.set(head, decided.verdicts);
    fault = firstFault([fault, published.fault, decided.fault]);
  };
  const mayGoOn = (until: number): boolean =>
    shown.size < RECHECK_LEDGER_AFTER.heads && context.now().getTime() < until && !wasJustTracked;

  while (waves.length > 0) {
    const until = context.now().getTime() + RECHECK_LEDGER_AFTER.ms;
    shown.clear();
    do {
      await Promise.all(waves.shift()?.map(write) ?? []);
      void tracked();
    } while (waves.length > 0 && mayGoOn(until));
    if (waves.length === 0) await tracked();
    wasJustTracked = false;
    const before = await markersOf(ledger, branch);
    if (before?.some(({ issue }) => issue === null)) withoutLink.push(...shown.keys());
    if (!(await ledger.hasMoved())) continue;

    ledger = new Ledger(context.repo.ledger);
    const after = await markersOf(ledger, branch);
    const differIn = (key: "id" | "issue"): boolean =>
      before?.map((marker) => marker[key]).join() !== after?.map((marker) => marker[key]).join();
    if (differIn("id")) {
      // Starting over also corrects any status that just overwrote a newer one.
      context.enqueue({ kind: "branch", branch });
      break;
    }
    if (differIn("issue")) {
      waves.push(...withoutLink.splice(0).map((head) => [head]));
      continue;
    }
    // An admitted fix, or another branch's marker, affects only a few heads, so redo just those.
    for (const [head, verdicts] of shown)
      if (!isDeepStrictEqual(verdicts, (await markerVerdictOn(context, ledger, head.pulls)).verdicts))
        waves.unshift([head]);
  }
  return fault;
}

/** What every status on the branch depends on. Null for a ledger that cannot be read. */
async function markersOf(ledger: Ledger, branch: string): Promise<Marker[] | null> {
  const log = await attempt(() => ledger.markers());
  return log instanceof Failure ? null : log.open.filter((marker) => marker.branch === branch);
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
