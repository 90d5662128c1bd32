import { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Marker } from "../../ledger/events.js";
import type { Ledger } from "../../ledger/ledger.js";
import { isObserved } from "../../verdict/observed.js";
import type { Verdict } from "../../verdict/verdict.js";
import { markersLeftBehind } from "./renamed-branch.js";
import { causeLink, markerVerdict, redactedMarker } from "./report.js";
import { freezesByRuleset, requiredAdmission } from "./rules/freeze-ruleset.js";
import { hasEnded, markersOn } from "./rules/markers.js";
import { requireAllRecorded } from "./unrecorded-failures.js";

export async function markerGate(pr: PullDiff, ledger: Ledger): Promise<Verdict> {
  const { context, pull } = pr;
  const markers = markersOn(pull, await openMarkers(context, ledger), context.isIntegration);
  const admissions = ({ fixes }: Marker): Marker["fixes"] =>
    fixes
      .filter(({ reverts }) => !reverts || context.policy.settings.policies["red-admits"] === "reverts")
      .filter((fix) => fix.pull === pull.number || fix.change.head === pull.head.sha);
  const isCurrent = await pr.changeMatcher(markers.flatMap(admissions).map(({ change }) => change));
  const isAdmitted = (marker: Marker): boolean => admissions(marker).some(({ change }) => isCurrent(change, "whole"));
  if (markers.every(isAdmitted) && context.policy.settings.policies["red-stops-merges"])
    await requireAllRecorded(pr, ledger);
  const verdict = markerVerdict(
    {
      head: pull.head.sha,
      blocking: markers.filter((marker) => !isAdmitted(marker)).map((marker) => redactedMarker(marker, context.redact)),
      admitted: markers.filter(isAdmitted),
      unwatched:
        markers.length === 0 && context.isIntegration(pull.trunk) && (await context.suitesOf(pull.trunk)).length === 0,
      repositoryUrl: context.about.url,
    },
    context.policy,
  );
  const admission = freezesByRuleset(context.policy) && requiredAdmission(pull.trunk, markers);
  if (admission && verdict.state === "passed") return { ...verdict, admissions: [admission] };
  // An observed marker has no issue. The Action's status links to its run, which explains it, but the App's has nothing.
  const first = markers.find((marker) => !isAdmitted(marker));
  const needsLink = !verdict.url && isObserved(context.policy, "red-marker") && context.writes.results?.as === "checks";
  if (!first || !needsLink) return verdict;
  return { ...verdict, url: causeLink(redactedMarker(first, context.redact), context.about.url) };
}

/** After the default branch is renamed, its markers block under the new name even before the move is recorded. */
async function openMarkers(context: RepoContext, ledger: Ledger): Promise<Marker[]> {
  const recorded = (await ledger.markers()).open;
  const open = recorded.filter((marker) => !hasEnded(marker, context.now()));
  if (open.length < recorded.length) context.enqueue({ kind: "end-freezes" });
  const left = await markersLeftBehind(context, open);
  if (left.length > 0) context.enqueue({ kind: "tracking" });
  return open.map((marker) => (left.includes(marker) ? { ...marker, branch: context.about.defaultBranch } : marker));
}

/** The marker with the latest admission of each pull request that still holds. A push or closing it ends one. */
export async function withCurrentFixes(context: RepoContext, marker: Marker): Promise<Marker> {
  const fixes: Marker["fixes"] = [];
  for (const number of new Set(marker.fixes.map(({ pull }) => pull))) {
    const pull = await context.repo.pulls.get(number);
    if (!pull || pull.state === "closed") continue;
    const own = marker.fixes.filter((fix) => fix.pull === number);
    const isCurrent = await new PullDiff(context, pull).changeMatcher(own.map(({ change }) => change));
    const fix = own.findLast(({ change }) => change.head === pull.head.sha || isCurrent(change, "whole"));
    if (fix) fixes.push(fix);
  }
  return { ...marker, fixes };
}
