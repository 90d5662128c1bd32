import { markdownOf } from "../../../base/markdown.js";
import { clipped, minuteOf, printable } from "../../../base/strings.js";
import {
  type Block,
  code,
  heading,
  joined,
  oneLine,
  own,
  paragraph,
  section,
  type Text,
  t,
} from "../../../base/text.js";
import { bareName } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import { type Annotation, blocksOf, checkName, type Verdict } from "../../../verdict/verdict.js";
import { anOwner } from "../../../verdict/ways-out.js";
import type { Revision } from "../rules/author-response.js";
import { withoutTriggers } from "../rules/bots/markup.js";
import { blocks, type Finding } from "../rules/findings.js";
import type { FindingsState } from "../rules/review-state.js";

const TAG = "<!-- teamgate:findings -->";

export function isFindingsComment(body: string): boolean {
  return body.startsWith(TAG);
}

/** `unpassed` are the verdicts whose repairs the comment holds, because a commit status has no room for them. */
export function findingsComment(review: FindingsState, policy: Policy, unpassed: readonly Verdict[]): string {
  const note = t`Teamgate keeps this comment up to date, and editing it changes nothing. ${"/teamgate help"} lists the commands.`;
  const findings = findingBlocks(review, policy);
  const repairs = unpassed.flatMap((verdict) => [
    heading(own(checkName(verdict.gate))),
    ...blocksOf(verdict.gate === "review" && review.findings.length > 0 ? { ...verdict, details: findings } : verdict),
  ]);
  const shown = unpassed.some(({ gate }) => gate === "review") ? repairs : [...repairs, ...findings];
  if (shown.length === 0) shown.push(paragraph(t`Nothing is left to repair.`));
  const body = markdownOf([...shown, paragraph(note)]);
  return `${TAG}\n${withoutTriggers(body)}`;
}

export function findingBlocks(review: FindingsState, policy: Policy): Block[] {
  const { findings, floor, revision } = review;
  const listed = (title: string, wanted: (finding: Finding) => unknown): Block[] =>
    section(title, findings.filter(wanted).map(findingText));
  return [
    ...listed("Blocking", blocks),
    ...(revision ? [paragraph(revisionText(revision, policy))] : []),
    ...botFindingNotes(review),
    ...listed("Advisory", (finding) => isOpen(finding) && !finding.deferred && finding.severity === "advisory"),
    ...listed("Deferred", (finding) => isOpen(finding) && finding.deferred),
    ...(floor.critical && findings.length > 0
      ? [paragraph(own(`Less serious findings are now deferred, and do not block, because ${floor.critical}.`))]
      : []),
    ...listed("Accepted while open", ({ closure, acceptance }) => !closure && acceptance),
    ...listed("Closed", ({ closure }) => closure),
    ...bodyBlocks(findings),
  ];
}

const isOpen = ({ closure, acceptance }: Finding): boolean => !closure && !acceptance;

function blockingFirst(findings: readonly Finding[]): Finding[] {
  return [...findings.filter(blocks), ...findings.filter((finding) => !blocks(finding))];
}

/** What to know about the bots' findings that still block. */
function botFindingNotes({ findings, floor }: FindingsState): Block[] {
  if (!findings.some((finding) => blocks(finding) && finding.finder.as === "bot")) return [];
  const closing = t`A review bot closes its own findings once it sees the fix. Whoever may close one can also press Resolve conversation; an author's Resolve closes nothing. If this does not update, as when Teamgate runs as an Action, comment ${"/teamgate recheck"}.`;
  const atFloor = t`A bot's advisory findings are deferred, but its blocking ones still block. An owner can accept several of those in one ${"/teamgate accept"}.`;
  return [paragraph(closing), ...(floor.critical ? [paragraph(atFloor)] : [])];
}

/** The bodies of the open findings. They follow the lists, so that a long one cannot push a finding past the limit. */
function bodyBlocks(findings: readonly Finding[]): Block[] {
  return blockingFirst(findings.filter(({ closure }) => !closure)).flatMap(({ id, body }) =>
    body
      ? [heading(own(`Details of ${id}`)), code("text", body.replaceAll("\t", "  ").split(/\r?\n/).map(oneLine))]
      : [],
  );
}

function revisionText(revision: Revision, policy: Policy): Text {
  switch (revision.kind) {
    case "awaited":
      if (!revision.until) return t`The author can push a fix or decline, with no deadline.`;
      return t`The author has until ${own(minuteOf(revision.until))} to push a fix or decline. After that the findings still block, and the pull request is shown as waiting for a person.`;
    case "revised":
      return t`The author has pushed since these were raised. If you are the author and have fixed them, wait: only a reviewer or an owner can close a finding.`;
    case "declined":
      return t`The author declined to fix ${own(revision.findings.join(", "))}, so ${anOwner(policy)} decides. If you are the author, wait.`;
    case "stalled":
      return t`The author has not answered within ${policy.settings.policies["stall-after"]}, so its session may have ended. It can still push a fix or decline.`;
    case "unknown":
      return t`The author commented, but a comment alone changes nothing. If you are the author, push a fix or decline with the command below.`;
  }
}

function findingText(finding: Finding): Text {
  const { id, title, path, line, finder, origin, url, closure, refusedClosure, deferred } = finding;
  const tags = [finding.direction, finding.baseline].map((tag) => (tag ? ` [${tag}]` : "")).join("");
  const place = path && line ? `${path}:${line}` : path;
  const parts = [
    t`${own(id + tags)} ${title}${place ? t` at ${place}` : []}`,
    t`found by ${bareName(finder)}${origin ? t` on #${Number.parseInt(origin, 10)}` : []}`,
  ];
  if (url) parts.push([{ label: "read it", url }]);
  if (refusedClosure && !closure)
    parts.push(t`${bareName(refusedClosure.actor)} ${refusedClosure.reason}, but may not close it`);
  if (deferred) parts.push(whyDeferred(finding));
  if (finding.reopenedByPush)
    parts.push(t`open again, because the change is different now from the one that it was closed on`);
  const act = closure ?? finding.acceptance ?? finding.decline;
  if (act) parts.push(t`${own(act.type.replace("finding.", ""))} by ${bareName(act.actor)}: ${act.reason}`);
  return joined(parts, "; ");
}

/** The value of `deferred` itself is for programs, which read it in JSON. */
function whyDeferred({ severity }: Finding): Text {
  if (severity === "advisory") return t`deferred because it is advisory`;
  return t`deferred because it is in new code, and refuses or crashes rather than giving a wrong result`;
}

/** Annotations are plain text. Blocking ones come first, as only 50 are sent. */
export function annotationsOf(findings: readonly Finding[]): Annotation[] {
  return blockingFirst(findings.filter(isOpen)).flatMap((finding): Annotation[] => {
    const { id, path, line, title, body, deferred } = finding;
    const level = blocks(finding) ? "failure" : deferred ? "notice" : "warning";
    if (!path) return [];
    // A NUL or a lone surrogate could make GitHub reject the check run, which would leave an earlier pass in place.
    const message = printable((body ?? title).replaceAll("\r\n", "\n"));
    return [{ path: oneLine(path), line: line ?? 1, level, title: clipped(oneLine(`${id}: ${title}`), 200), message }];
  });
}
