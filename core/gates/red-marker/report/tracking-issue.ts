import type { MarkerCleared } from "../../../../schema/generated/ledger-event.js";
import { markdownOf } from "../../../base/markdown.js";
import { clipped, counted, minuteOf } from "../../../base/strings.js";
import { joined, list, oneLine, own, paragraph, type Text, t } from "../../../base/text.js";
import type { Marker } from "../../../ledger/events.js";
import { bareName } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import { isObserved } from "../../../verdict/observed.js";
import { wayOutBlocks } from "../../../verdict/verdict.js";
import { mentions } from "../../../verdict/ways-out.js";
import { ANY_HEAD, admitsRevert, markerWaysOut } from "../report.js";

/** The marker id in a tracking issue's body. It only serves to find the issue after a crash: state is in the ledger. */
export function trackedMarkerOf(body: string): string | null {
  return /^<!-- teamgate:marker (R\d+) -->/.exec(body)?.[1] ?? null;
}

/** What a marker does to merges. `isRequired` says whether a rule of its branch requires the gate. */
export function effectOnMerges(policy: Policy, isRequired: boolean): string {
  if (isObserved(policy, "red-marker")) return "Merges go on, as the red-marker gate is only observed";
  if (!policy.settings.policies["red-stops-merges"]) return "Merges go on, as red-stops-merges is off";
  return isRequired
    ? "Merges into it are stopped"
    : "Merges go on, as no rule requires teamgate/red-marker on it. To require it, an admin runs `teamgate protect`";
}

/** Anyone who can post a status chooses its link, so only this repository's own become links. */
export function runLink(url: string | null, repositoryUrl: string): Text | null {
  if (!url) return null;
  return url.startsWith(`${repositoryUrl}/`) ? [{ label: "on GitHub", url }] : t`${url}`;
}

export function failureFacts({ jobs = [], url }: Pick<Marker, "jobs" | "url">, repositoryUrl: string): Text[] {
  const run = runLink(url, repositoryUrl);
  return [...(jobs.length > 0 ? [t`Failed jobs: ${joined(jobs)}`] : []), ...(run ? [t`Failing run: ${run}`] : [])];
}

export function trackingIssue(
  marker: Marker,
  effect: string,
  policy: Policy,
  repositoryUrl: string,
): { title: string; body: string } {
  const { id, branch, reason, commit, suspects, claimed_by, fixes, failures } = marker;
  const { policies } = policy.settings;
  const first = marker.first_commit ?? commit;
  const suspectText = (pull: number): Text => {
    const seats = marker.merges?.find((merge) => merge.pull === pull)?.seats ?? [];
    return seats.length > 0 ? t`#${pull} by ${joined(seats, " and ")}` : t`#${pull}`;
  };
  const facts = [
    t`Cause: ${reason}`,
    t`Raised ${own(minuteOf(marker.since))} by ${bareName(marker.by)}; seen ${own(counted(failures, "time"))}`,
    ...(first ? [t`${own(marker.suite ? "First failing commit" : "Commit")}: ${own(first)}`] : []),
    ...(commit && commit !== first ? [t`Latest failing commit: ${own(commit)}`] : []),
    ...failureFacts(marker, repositoryUrl),
    ...(suspects.length > 0 ? [t`Merged since the last known pass: ${joined(suspects.map(suspectText))}`] : []),
    claimed_by ? t`Claimed by ${bareName(claimed_by)}` : t`Nobody has claimed the repair`,
    ...fixes.map(({ pull, by, reverts }) =>
      reverts
        ? t`Fix admitted: #${pull}, as an exact revert of ${joined(reverts.map((one) => t`#${one}`))}`
        : t`Fix admitted: #${pull}, by ${bareName(by)}`,
    ),
  ];
  const lifts =
    marker.suite && policies["red-clears"] === "on-green" ? " A passing run lifts the marker by itself." : "";
  const blocks = [
    paragraph(t`${isObserved(policy, "red-marker") ? t`` : mentions(policy)}${branch} is red. ${own(effect)}.`),
    list(facts),
    ...(admitsRevert(marker, policy)
      ? [paragraph(t`A pull request that exactly reverts one or more of those merges is admitted with no command.`)]
      : []),
    ...markerWaysOut(marker, ANY_HEAD, policy).flatMap(wayOutBlocks),
    paragraph(own(`Commands work here and on any pull request. Closing this issue does not lift the marker.${lifts}`)),
  ];
  const title = clipped(oneLine(`${id}: ${branch} is red${marker.suite ? ` (${marker.suite})` : ""}`), 200);
  return { title, body: `<!-- teamgate:marker ${id} -->\n${markdownOf(blocks)}` };
}

/** Adds how the marker ended above the old body, and removes the hidden tag so the issue is not updated again. */
export function closedIssueBody(body: string, cleared: MarkerCleared | null): string {
  const ending = cleared
    ? t`Cleared ${own(minuteOf(cleared.at))} by ${bareName(cleared.actor)}: ${cleared.reason}`
    : t`This issue no longer tracks an open marker.`;
  return `${markdownOf([paragraph(ending)])}\n\n---\n${body.replace(/^<!--.*?-->/, "")}`;
}
