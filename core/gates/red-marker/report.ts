import { clipped, minuteOf, shortSha } from "../../base/strings.js";
import { joined, list, own, type Text, t } from "../../base/text.js";
import type { Marker } from "../../ledger/events.js";
import { nameOf } from "../../policy/actor.js";
import type { Policy } from "../../policy/policy.js";
import type { Redact } from "../../policy/redact.js";
import { isObserved } from "../../verdict/observed.js";
import type { Verdict, WayOut } from "../../verdict/verdict.js";
import { ownerOrLead } from "../../verdict/ways-out.js";
import type { MarkerState } from "./rules/outcome.js";

/** Stands for the hash in a command that is printed for no pull request in particular. */
export const ANY_HEAD = "<full hash of the fix's head>";

export function markerVerdict(
  { head, blocking, admitted, unwatched, repositoryUrl }: MarkerState,
  policy: Policy,
): Verdict {
  const ids = (markers: readonly Marker[]): Text => own(markers.map(({ id }) => id).join(", "));
  const named = blocking.length > 0 ? blocking : admitted;
  const first = named.find(({ issue }) => issue) ?? named[0];
  const url = first?.issue ? `${repositoryUrl}/issues/${first.issue}` : undefined;
  const passed = (headline: Text): Verdict => ({
    gate: "red-marker",
    state: "passed",
    headline,
    waysOut: [],
    details: [],
    url,
  });

  if (!first)
    return passed(own(unwatched ? "No red marker, but no suite is watched: name one under suites" : "No red marker"));
  if (blocking.length === 0) return passed(t`Admitted as the fix for ${ids(admitted)}`);
  if (!policy.settings.policies["red-stops-merges"])
    return passed(t`${ids(blocking)} open on ${first.branch}, but red-stops-merges is off`);

  // With no issue to link to, the status itself has to carry the way out.
  const cause = url || isObserved(policy, "red-marker") ? t`: ${clipped(first.reason, 50)}` : t``;
  const wayOut = url ? "An owner or the lead can admit a fix" : `Owner or lead: /teamgate clear ${first.id} <reason>`;
  return {
    gate: "red-marker",
    state: "refused",
    headline: t`${ids(blocking)}: ${clipped(first.branch, 50)} is red${cause}. ${own(wayOut)}`,
    waysOut: markerWaysOut(first, head, policy),
    details: [list(blocking.map(markerText))],
    url,
  };
}

export function markerWaysOut({ id }: Marker, head: string, policy: Policy): WayOut[] {
  return [
    { who: t`To take the repair on, anyone with write access comments:`, commands: [`/teamgate claim ${id}`] },
    { who: t`To admit the fix, ${ownerOrLead(policy)} comments:`, commands: [`/teamgate fix ${id} ${head}`] },
    {
      who: t`To lift the marker once the cause is understood, the same people comment:`,
      commands: [`/teamgate clear ${id} <reason>`],
    },
  ];
}

export function markerText({ id, branch, reason, commit, since, issue, claimed_by }: Marker): Text {
  return joined([
    t`${own(id)} on ${branch} since ${own(minuteOf(since))}: ${reason}`,
    ...(commit ? [t`at ${shortSha(commit)}`] : []),
    ...(issue ? [t`tracked in #${issue}`] : []),
    ...(claimed_by ? [t`claimed by ${nameOf(claimed_by)}`] : []),
  ]);
}

/** A pattern may be newer than the record, and a branch's name has to be stored as it is. */
export function redactedMarker(marker: Marker, redact: Redact): Marker {
  const { branch, reason, suite, url } = marker;
  const link = url && redact(url) === url ? url : null;
  return { ...marker, branch: redact(branch), reason: redact(reason), suite: suite && redact(suite), url: link };
}
