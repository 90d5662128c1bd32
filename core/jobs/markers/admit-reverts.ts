import type { Suspect } from "../../../schema/generated/ledger-event.js";
import { attempt, Failure } from "../../base/failure.js";
import { uniqueBy } from "../../base/lists.js";
import { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import { revertedSuspects } from "../../gates/red-marker/reverted-suspects.js";
import type { Marker } from "../../ledger/events.js";
import type { Ledger } from "../../ledger/ledger.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import type { PullSummary } from "../../ports/pulls.js";
import { suspectsOf } from "./suspects.js";
import { writeMarkers } from "./write-markers.js";

/** A revert can be opened before the suite has failed. This many of the last changed pull requests are searched for one. */
const RECENT_PULLS = 20;

/** Under `red-admits: reverts`, admits one pull request, or any recent one, that exactly reverts suspects. */
export async function admitReverts(context: RepoContext, number: number | undefined): Promise<void> {
  if (context.policy.settings.policies["red-admits"] !== "reverts") return;
  const markers = await markersWithSuspects(context);
  if (markers.length === 0) return;
  const { pulls } = context.repo;
  const candidates = number
    ? [await pulls.get(number)]
    : (await pulls.probablyOpen()).toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, RECENT_PULLS);
  for (const pull of candidates) if (pull?.state === "open") await admitIfRevert(context, pull, markers);
}

/** The suites' markers on integration branches. Suspects are recorded with the issue, so find them if there is none. */
async function markersWithSuspects(context: RepoContext): Promise<Marker[]> {
  const markersIn = async (ledger: Ledger): Promise<Marker[]> =>
    (await ledger.markers()).open.filter(({ suite, branch }) => suite && context.isIntegration(branch));
  const saved = await writeMarkers(context, async (ledger, followUp) => {
    for (const marker of await markersIn(ledger)) {
      if (marker.merges) continue;
      const header = ownHeader(context, marker.commit, `suspects:${marker.id}`);
      const merges = await suspectsOf(context, marker);
      await ledger.addMarkerEvent({ ...header, type: "marker.suspected", marker: marker.id, merges });
      if (marker.issue !== null) followUp.push({ kind: "tracking" });
    }
  });
  return markersIn(saved);
}

async function admitIfRevert(context: RepoContext, pull: PullSummary, all: readonly Marker[]): Promise<void> {
  const { sha } = pull.head;
  const markers = all.filter(({ branch }) => branch === pull.base.branch);
  const merged = markers.flatMap(({ merges = [] }) => merges);
  const suspects = uniqueBy(merged, (suspect) => suspect.pull);
  const tip = suspects.length > 0 && (await context.tipOf(pull.base.branch));
  if (!tip) return;
  const line = await context.repo.history.mainline(tip);
  const depthOf = ({ commit }: Suspect): number => (line.includes(commit) ? line.indexOf(commit) : line.length);
  const pr = new PullDiff(context, pull);
  const newestFirst = suspects.sort((a, b) => depthOf(a) - depthOf(b));
  const reverts = await revertedSuspects(pr, newestFirst);
  if (reverts.length === 0) return;

  const change = await pr.change();
  const isAdmitted = ({ fixes }: Marker): boolean =>
    fixes.some((fix) => fix.pull === pull.number && fix.change.head === sha && fix.change.whole === change.whole);
  const passable = markers.filter((marker) => marker.suspects.some((suspect) => reverts.includes(suspect)));
  let wasAdded = false;
  const admit = async (ledger: Ledger): Promise<void> => {
    const ids = (await ledger.markers()).open
      .filter((marker) => passable.some(({ id }) => id === marker.id) && !isAdmitted(marker))
      .map(({ id }) => id);
    if (ids.length === 0) return;
    const header = ownHeader(context, sha, `revert:${pull.number}:${sha}:${ids.join(",")}`);
    const admission = { markers: ids, pull: pull.number, change, reverts };
    await ledger.addMarkerEvent({ ...header, type: "marker.admitted", ...admission });
    wasAdded = true;
  };
  const saved = await attempt(() => transact(context.repo.ledger, admit));
  if (wasAdded) {
    // After a failure, only the response may have been lost. The branch's job finds out. The pull request's own job
    // must not: if it were still blocked, it would enqueue this one again at once, and so on without end.
    context.enqueue(saved instanceof Failure ? { kind: "branch", branch: pull.base.branch } : { kind: "head", sha });
    context.enqueue({ kind: "tracking" });
  }
  if (saved instanceof Failure) throw saved;
}
