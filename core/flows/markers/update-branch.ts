import { isDeepStrictEqual } from "node:util";
import type { Marker } from "../../ledger/events.js";
import { byUrgency, isStoppedBy } from "../../markers/blocking.js";
import { Failure } from "../../report/failure.js";
import { attempt } from "../attempt.js";
import { groupPull, judgeGroup, queuedGroups } from "../judge-group.js";
import { Ledger } from "../ledger/ledger.js";
import type { PullSummary } from "../ports/pulls.js";
import { publish } from "../publish.js";
import { decide } from "../pull/decide.js";
import { sharedVerdicts } from "../pull/inspect-pull.js";
import { markerGate } from "../pull/marker-gate.js";
import { Proposal } from "../pull/proposal.js";
import type { Site } from "../site.js";
import { openTrackingIssues } from "./tracking.js";

/** Heads between two looks at the ledger: few enough to notice a change soon, enough to cost little. */
const HEADS_PER_LOOK = 32;

/** Rewrites the red-marker gate wherever a branch's markers reach. A red base changes no pull request by itself. */
export async function updateBranch(site: Site, branch: string): Promise<void> {
  if (!site.publishing) return;
  let ledger = new Ledger(site.repo.ledger);
  const faults: unknown[] = [];
  const untracked = (await openIn(ledger))?.filter((marker) => marker.branch === branch && marker.issue === null) ?? [];
  if (untracked.length > 0 && site.isIntegration(branch) && !site.broken) {
    faults.push(await attempt(() => openTrackingIssues(site, untracked)));
    ledger = new Ledger(site.repo.ledger);
  }

  const [open, groups] = await Promise.all([site.repo.pulls.open(), queuedGroups(site)]);
  for (const group of groups) faults.push((await judgeGroup(site, group, ["red-marker"])).fault);
  const stopped = open.filter((pull) => isStoppedBy(branch, pull, site.isIntegration));
  const queued = new Set(groups.flatMap((group) => groupPull(group.branch)?.number ?? []));
  const heads = [...new Set(byUrgency(stopped, queued).map(({ head }) => head.sha))];
  const onHead = new Map<string, PullSummary[]>();
  for (const pull of open) onHead.set(pull.head.sha, [...(onHead.get(pull.head.sha) ?? []), pull]);

  for (let start = 0; start < heads.length; start += HEADS_PER_LOOK) {
    for (const head of heads.slice(start, start + HEADS_PER_LOOK))
      faults.push(await updateHead(site, ledger, head, onHead.get(head) ?? []));
    if (!(await ledger.hasMoved())) continue;
    const later = new Ledger(site.repo.ledger);
    // Starting over also mends whatever was just written on top of a newer result.
    if (!isDeepStrictEqual(bearing(await openIn(ledger)), bearing(await openIn(later))))
      return site.enqueue({ kind: "branch", branch });
    ledger = later;
  }
  if (heads.length > 0) await promptRetargeted(site, open, new Set(heads));
  for (const fault of faults) if (fault instanceof Failure) throw fault;
}

async function updateHead(
  site: Site,
  ledger: Ledger,
  head: string,
  pulls: readonly PullSummary[],
): Promise<Failure | null> {
  const decided = await Promise.all(
    pulls.map(async (pull) => {
      const subject = new Proposal(site, pull);
      const { verdict, fault } = await decide(
        { gate: "red-marker", judge: () => markerGate(subject, ledger) },
        subject,
        ledger,
      );
      return { number: pull.number, verdicts: [verdict], fault };
    }),
  );
  return (
    (await publish(site, head, sharedVerdicts(decided))).fault ?? decided.find(({ fault }) => fault)?.fault ?? null
  );
}

/** A pull request that was opened or retargeted meanwhile may have had its own job's result written over. */
async function promptRetargeted(site: Site, before: readonly PullSummary[], heads: ReadonlySet<string>): Promise<void> {
  const trunks = new Map(before.map(({ number, trunk }) => [number, trunk]));
  for (const { number, trunk, head } of await site.repo.pulls.probablyOpen()) {
    if (heads.has(head.sha) && trunks.get(number) !== trunk) site.enqueue({ kind: "pull", number });
  }
}

/** Null for a ledger that cannot be read, which each verdict then says. */
async function openIn(ledger: Ledger): Promise<Marker[] | null> {
  const log = await attempt(() => ledger.markers());
  return log instanceof Failure ? null : log.open;
}

/** The part of the markers that a status depends on. A claim or a repeat is no reason to start over. */
function bearing(markers: readonly Marker[] | null): unknown {
  return markers?.map(({ id, issue, fixes }) => [id, issue, fixes.length]);
}
