import type { MarkerCleared } from "../../../schema/generated/ledger-event.js";
import { markdownOf } from "../../base/markdown.js";
import { clipped, minuteOf } from "../../base/strings.js";
import { type Block, joined, list, oneLine, own, paragraph, type Text, t } from "../../base/text.js";
import { isSameName } from "../../context/rules/check-reports.js";
import type { Marker } from "../../ledger/events.js";
import { bareName } from "../../policy/actor.js";
import type { Policy } from "../../policy/policy.js";
import { isObserved } from "../../verdict/observed.js";
import { checkName, isAdmissionName, wayOutBlocks } from "../../verdict/verdict.js";
import { mentions } from "../../verdict/ways-out.js";
import { admitsRevert, conditionOf, markerWaysOut } from "./report.js";
import { freezesByRuleset } from "./rules/freeze-ruleset.js";

export interface IssueText {
  title: string;
  body: string;
}

export function issueTitle(text: string): string {
  return clipped(oneLine(text), 200);
}

/** The marker id in a tracking issue's body. It only serves to find the issue after a crash: state is in the ledger. */
export function trackedMarkerOf(body: string): string | null {
  return /^<!-- teamgate:marker (R\d+) -->/.exec(body)?.[1] ?? null;
}

/** What a marker does to merges into a branch that requires these checks. */
export function effectOnMerges(required: readonly string[], policy: Policy, canUseRulesets: boolean): string {
  if (required.some(isAdmissionName)) return "Merges into it are stopped by a ruleset";
  if (isObserved(policy, "red-marker")) return "Merges are not stopped, because the red-marker gate is only observed";
  if (!policy.settings.policies["red-stops-merges"])
    return "Merges are not stopped, because the setting red-stops-merges is off";
  const effect = required.some((name) => isSameName(name, checkName("red-marker")))
    ? "Merges into it are stopped"
    : "Merges are not stopped, because no rule requires teamgate/red-marker on it. To require it, an admin runs `teamgate protect`";
  if (!canUseRulesets || !freezesByRuleset(policy)) return effect;
  return `${effect}. Its freeze ruleset could not be switched on, so Teamgate blocks each pull request separately, which is slower. To find the cause, an admin runs \`teamgate doctor\``;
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

export function trackingIssue(marker: Marker, effect: string, policy: Policy, repositoryUrl: string): IssueText {
  const { id, branch, suite, freeze } = marker;
  const blocks = freeze ? freezeBlocks(marker, effect, policy) : redBlocks(marker, effect, policy, repositoryUrl);
  const title = `${id}: ${branch} is ${freeze ? "frozen" : "red"}${suite ? ` (${suite})` : ""}`;
  return { title: issueTitle(title), body: `<!-- teamgate:marker ${id} -->\n${markdownOf(blocks)}` };
}

function redBlocks(marker: Marker, effect: string, policy: Policy, repositoryUrl: string): Block[] {
  const { id, branch, reason, suite } = marker;
  const clearsOnGreen = suite !== null && policy.settings.policies["red-clears"] === "on-green";
  return [
    paragraph(
      t`${isObserved(policy, "red-marker") ? t`` : mentions(policy)}${branch} is red: ${reason}. ${own(effect)}.`,
    ),
    list(redFacts(marker, repositoryUrl)),
    ...(admitsRevert(marker, policy)
      ? [
          paragraph(
            t`A pull request that only reverts one or more of those merges needs no command to pass ${own(id)}.`,
          ),
        ]
      : []),
    ...markerWaysOut(marker, null, policy).flatMap(wayOutBlocks),
    ...(clearsOnGreen ? [paragraph(t`When ${suite} passes again, Teamgate clears ${own(id)} by itself.`)] : []),
    paragraph(t`Closing this issue does not clear ${own(id)}. Teamgate closes it once ${own(id)} is cleared.`),
  ];
}

function redFacts(marker: Marker, repositoryUrl: string): Text[] {
  const { id, commit, suspects, claimed_by, fixes, failures } = marker;
  const first = marker.first_commit ?? commit;
  const suspectText = (pull: number): Text => {
    const seats = marker.merges?.find((merge) => merge.pull === pull)?.seats ?? [];
    return seats.length > 0 ? t`#${pull} by ${joined(seats, " and ")}` : t`#${pull}`;
  };
  return [
    t`Recorded as red marker ${own(id)} at ${own(minuteOf(marker.since))}, by ${bareName(marker.by)}`,
    ...(failures > 1 ? [t`Reported ${failures} times so far`] : []),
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
}

/** Nothing is broken during a freeze, so its issue names no commit and no suspect. */
function freezeBlocks(marker: Marker, effect: string, policy: Policy): Block[] {
  const { branch, reason, since, by, fixes } = marker;
  return [
    paragraph(t`${branch} is ${own(conditionOf(marker))}: ${reason}. ${own(effect)}.`),
    list([
      t`Frozen at ${own(minuteOf(since))}, by ${bareName(by)}`,
      ...fixes.map((fix) => t`Exception admitted: #${fix.pull}, by ${bareName(fix.by)}`),
    ]),
    ...markerWaysOut(marker, null, policy).flatMap(wayOutBlocks),
    paragraph(t`Closing this issue does not end the freeze. Teamgate closes it once the freeze ends.`),
  ];
}

/** Adds how the marker ended above the old body, and removes the hidden tag so the issue is not updated again. */
export function closedIssueBody(body: string, cleared: MarkerCleared | undefined): string {
  const ending = cleared
    ? t`Cleared ${own(minuteOf(cleared.at))} by ${bareName(cleared.actor)}: ${cleared.reason}`
    : t`This issue no longer tracks an open marker.`;
  return `${markdownOf([paragraph(ending)])}\n\n---\n${body.replace(/^<!--.*?-->/, "")}`;
}
