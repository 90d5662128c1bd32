import { clipped, minuteOf, shortSha } from "../../base/strings.js";
import { joined, list, own, plain, type Text, t } from "../../base/text.js";
import type { Marker } from "../../ledger/events.js";
import { LEDGER_BRANCH, MARKERS_FOLDER } from "../../ledger/paths.js";
import { bareName } from "../../policy/actor.js";
import { firstOwner } from "../../policy/commenter.js";
import type { Policy } from "../../policy/policy.js";
import type { Redact } from "../../policy/redact.js";
import { roomForRefusal } from "../../verdict/observed.js";
import type { Verdict, WayOut } from "../../verdict/verdict.js";
import { ownerOrLead } from "../../verdict/ways-out.js";
import { lastingFreeze } from "./rules/markers.js";
import { type MarkerState, outcomeOf } from "./rules/outcome.js";

export function markerVerdict(markers: MarkerState, policy: Policy): Verdict {
  const { head, blocking, admitted, unwatched, repositoryUrl } = markers;
  const { state, kind, marker } = outcomeOf(markers, policy.settings.policies);
  const ids = (some: readonly Marker[]): Text => own(some.map(({ id }) => id).join(", "));
  const url = marker?.issue ? `${repositoryUrl}/issues/${marker.issue}` : undefined;
  const says = (headline: Text): Verdict => ({ gate: "red-marker", state, headline, waysOut: [], details: [], url });

  if (kind === "no-marker")
    return says(
      own(
        unwatched
          ? "No red marker, but no suite is watched. To watch one, list it under suites in the settings"
          : "No red marker",
      ),
    );
  if (kind === "admitted")
    return says(t`Admitted as ${own(lastingFreeze(admitted) ? "an exception to" : "the fix for")} ${ids(admitted)}`);
  if (kind === "not-enforced") return says(t`${ids(blocking)} open on ${marker.branch}, but red-stops-merges is off`);

  const isRetrying = blocking.every(({ retrying }) => retrying);
  return {
    ...says(blockedText(ids(blocking), marker, isRetrying, policy)),
    waysOut: markerWaysOut(marker, head, policy).map((way) => ({ ...way, isForOthers: true })),
    details: [list(blocking.map(markerText))],
  };
}

/** A status shows nothing but this line, so the marker's reason gets only the room that the next step leaves. */
function blockedText(ids: Text, marker: Marker, isRetrying: boolean, policy: Policy): Text {
  const branch = clipped(marker.branch, 40);
  if (isRetrying) {
    const fix = ask(`/teamgate fix ${marker.id}`, policy);
    return t`${ids}: ${clipped(marker.reason, 40)} on ${branch}. Wait for its re-run. If this is the fix, ${fix}`;
  }
  const problem = t`${ids}: ${branch} is ${own(conditionOf(marker))}`;
  const next = nextStep(marker, policy);
  const room = Math.min(roomForRefusal(policy, "red-marker") - plain(t`${problem}: . ${next}`).length, 50);
  if (room < 10) return t`${problem}. ${next}`;
  const reason = clipped(marker.reason, room);
  return t`${problem}: ${reason}${own(/[.…]$/.test(reason) ? "" : ".")} ${next}`;
}

function nextStep({ id, issue, freeze }: Marker, policy: Policy): Text {
  // With no issue to link to, the status itself has to say how to clear the marker.
  if (!issue) {
    const when = freeze ? "To end it" : "Once it is repaired";
    return t`${own(when)}, ${ask(`/teamgate clear ${id} <reason>`, policy)}`;
  }
  const advice = freeze ? "Wait. For an exception" : "Wait for the repair. If this is the fix";
  return t`${own(advice)}, ${ask(`/teamgate fix ${id}`, policy)}`;
}

function ask(command: string, { settings }: Policy): Text {
  return t`ask ${firstOwner(settings) ?? own("a maintainer")} to comment ${command}`;
}

/** What a marker makes its branch: "red", "frozen", or "frozen until" a time. */
export function conditionOf({ freeze }: Marker): string {
  if (!freeze) return "red";
  return freeze.until ? `frozen until ${minuteOf(freeze.until)}` : "frozen";
}

/** `head` is null where the text is about no particular pull request. */
export function markerWaysOut({ id, freeze, claimed_by }: Marker, head: string | null, policy: Policy): WayOut[] {
  const fix = {
    who: t`To let ${own(freeze ? "a pull request merge as an exception" : "the pull request with the fix merge")}, ${ownerOrLead(policy)} comments on it:`,
    commands: [head ? `/teamgate fix ${id} ${head}` : `/teamgate fix ${id}`],
  };
  const clear = [`/teamgate clear ${id} <reason>`];
  if (freeze) return [fix, { who: t`To end the freeze now, the same people comment:`, commands: clear }];
  const whoClaims = claimed_by
    ? t`${bareName(claimed_by)} is repairing it, so do not start a second repair. To take it over, an owner or the lead comments:`
    : t`If you will repair it, comment this, so that nobody else starts a second repair. It needs write access.`;
  return [
    { who: whoClaims, commands: [`/teamgate claim ${id}`] },
    fix,
    { who: t`Once it is repaired, the same people let all merges go on by commenting:`, commands: clear },
  ];
}

export function admitsRevert({ suite, suspects }: Marker, { settings }: Policy): boolean {
  return suite !== null && suspects.length > 0 && settings.policies["red-admits"] === "reverts";
}

export function markerText(marker: Marker): Text {
  const { id, branch, reason, since, issue, claimed_by } = marker;
  const commit = marker.first_commit ?? marker.commit;
  return joined([
    t`${own(id)} on ${branch} since ${own(minuteOf(since))}: ${reason}`,
    ...(commit ? [t`at ${shortSha(commit)}`] : []),
    ...(marker.freeze ? [own(conditionOf(marker))] : []),
    ...(issue ? [t`tracked in #${issue}`] : []),
    ...(claimed_by ? [t`claimed by ${bareName(claimed_by)}`] : []),
  ]);
}

/** Redacts again for display: a pattern may have been added since, and the ledger stores branch names unredacted. */
export function redactedMarker(marker: Marker, redact: Redact): Marker {
  const { branch, reason, suite, url } = marker;
  return {
    ...marker,
    jobs: marker.jobs?.map(redact),
    branch: redact(branch),
    reason: redact(reason),
    suite: suite && redact(suite),
    url: allowedLink(url, redact),
  };
}

/** Null for a link with forbidden text in it, which would lead nowhere once redacted. */
export function allowedLink(url: string | null, redact: Redact): string | null {
  return url && redact(url) === url ? url : null;
}

/** The failing run, or else the marker's record. Anyone who can post a status chooses its link, so it must be ours. */
export function causeLink({ url }: Marker, repositoryUrl: string): string {
  return url?.startsWith(`${repositoryUrl}/`) ? url : `${repositoryUrl}/tree/${LEDGER_BRANCH}/${MARKERS_FOLDER}`;
}
