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
import type { FindingAct } from "../../../ledger/thread-record.js";
import { bareName } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import { type Annotation, blocksOf, checkName, type Verdict } from "../../../verdict/verdict.js";
import { anOwner } from "../../../verdict/ways-out.js";
import type { Revision } from "../rules/author-response.js";
import { withoutTriggers } from "../rules/bots/markup.js";
import { blocks, type Finding } from "../rules/findings.js";
import type { FindingsState } from "../rules/review-state.js";
import { botFindingNotes } from "./review-bots.js";

const TAG = "<!-- teamgate:findings -->";

export function isFindingsComment(body: string): boolean {
  return body.startsWith(TAG);
}

/** `unpassed` are the verdicts whose repairs the comment holds, because a commit status has no room for them. */
export function findingsComment(review: FindingsState, policy: Policy, unpassed: readonly Verdict[]): string {
  const note = t`Teamgate keeps this list up to date from its ledger. Editing it changes nothing; ${"/teamgate help"} lists the commands.`;
  const findings = findingBlocks(review, policy);
  const repairs = unpassed.flatMap((verdict) => [
    heading(own(checkName(verdict.gate))),
    ...blocksOf(verdict.gate === "review" && review.findings.length > 0 ? { ...verdict, details: findings } : verdict),
  ]);
  const shown = unpassed.some(({ gate }) => gate === "review") ? repairs : [...repairs, ...findings];
  const body = markdownOf([
    paragraph(note),
    ...(shown.length > 0 ? shown : [paragraph(t`Nothing is left to repair.`)]),
  ]);
  return `${TAG}\n${withoutTriggers(body)}`;
}

export function findingBlocks(review: FindingsState, policy: Policy): Block[] {
  const { findings, floor, revision } = review;
  const listed = (title: string, wanted: (finding: Finding) => unknown): Block[] =>
    section(title, findings.filter(wanted).map(findingText));
  const isOpen = ({ closure, acceptance }: Finding): boolean => !closure && !acceptance;
  return [
    ...listed("Blocking", blocks),
    ...(revision ? [paragraph(revisionText(revision, policy))] : []),
    ...botFindingNotes(review),
    ...listed("Advisory", (finding) => isOpen(finding) && !finding.deferred && finding.severity === "advisory"),
    ...listed("Deferred", (finding) => isOpen(finding) && finding.deferred),
    ...(floor.critical && findings.length > 0 ? [paragraph(own(`The floor is critical: ${floor.critical}.`))] : []),
    ...listed("Accepted while open", ({ closure, acceptance }) => !closure && acceptance),
    ...listed("Closed", ({ closure }) => closure),
    ...bodyBlocks(findings),
  ];
}

/** The bodies of the open findings. They follow the lists, so that a long one cannot push a finding past the limit. */
function bodyBlocks(findings: readonly Finding[]): Block[] {
  const open = findings.filter(({ closure }) => !closure);
  return [...open.filter(blocks), ...open.filter((finding) => !blocks(finding))].flatMap(({ id, body }) =>
    body
      ? [heading(own(`Details of ${id}`)), code("text", body.replaceAll("\t", "  ").split(/\r?\n/).map(oneLine))]
      : [],
  );
}

function revisionText(revision: Revision, policy: Policy): Text {
  switch (revision.kind) {
    case "awaited":
      if (!revision.until) return t`The author can revise or decline, with no deadline.`;
      return t`The author has until ${own(minuteOf(revision.until))} to revise or decline.`;
    case "revised":
      return t`Revised: the author has pushed since. The findings stay open until someone else closes them.`;
    case "declined":
      return t`Declined: the author will not address ${own(revision.findings.join(", "))}, so ${anOwner(policy)} must act.`;
    case "stalled":
      return t`Stalled: nothing from the author within ${policy.settings.policies["stall-after"]}. This is not a decline; its session may have ended early.`;
    case "unknown":
      return t`Unknown: the author commented, but neither pushed nor declined. It may have stalled, or meant to decline.`;
  }
}

function findingText(finding: Finding): Text {
  const { id, title, path, line, direction, baseline, finder, origin, closure, acceptance, decline, deferred } =
    finding;
  const act = (verb: string, done: FindingAct | null): Text[] =>
    done ? [t`${own(verb)} by ${bareName(done.actor)}: ${done.reason}`] : [];
  const tags = [direction, baseline].flatMap((tag) => (tag ? [` [${tag}]`] : [])).join("");
  return joined(
    [
      t`${own(id + tags)} ${title}${path ? t` at ${line ? `${path}:${line}` : path}` : t``}`,
      t`found by ${bareName(finder)}${origin ? t` on #${Number.parseInt(origin, 10)}` : t``}`,
      ...(finding.url ? [t`${[{ label: "read it", url: finding.url }]}`] : []),
      ...(finding.refusedClosure && !closure
        ? [t`${bareName(finding.refusedClosure.actor)} ${finding.refusedClosure.reason}, but may not close it`]
        : []),
      ...(deferred ? [own(deferred)] : []),
      ...(finding.reopenedByPush ? [t`reopened, as its closure does not hold for this change`] : []),
      ...(closure ? act("closed", closure) : acceptance ? act("accepted", acceptance) : act("declined", decline)),
    ],
    "; ",
  );
}

/** Annotations are plain text. Blocking ones come first, as only 50 are sent. */
export function annotationsOf(findings: readonly Finding[]): Annotation[] {
  const open = findings.filter(({ closure, acceptance }) => !closure && !acceptance);
  return [...open.filter(blocks), ...open.filter((finding) => !blocks(finding))].flatMap((finding): Annotation[] => {
    const { id, path, line, title, body, deferred } = finding;
    const level = blocks(finding) ? "failure" : deferred ? "notice" : "warning";
    if (!path) return [];
    // A NUL or a lone surrogate could make GitHub reject the check run, which would leave an earlier pass in place.
    const message = printable((body ?? title).replaceAll("\r\n", "\n"));
    return [{ path: oneLine(path), line: line ?? 1, level, title: clipped(oneLine(`${id}: ${title}`), 200), message }];
  });
}
