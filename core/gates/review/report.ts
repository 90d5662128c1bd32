import { counted } from "../../base/strings.js";
import { type Block, code, heading, joined, own, paragraph, section, type Text, t } from "../../base/text.js";
import { bareName, nameOf } from "../../policy/actor.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import type { Verdict, WayOut } from "../../verdict/verdict.js";
import { annotationsOf, findingBlocks } from "./report/findings.js";
import { SHOWN, wordingOf } from "./report/obstacles.js";
import { type Obstacle, obstaclesOf } from "./rules/obstacles.js";
import { reviewForms } from "./rules/review-prose.js";
import type { PolicyImpact, ReviewState } from "./rules/review-state.js";

export function reviewVerdict(review: ReviewState, policy: Policy): Verdict {
  // An owner is not asked to approve an invalid policy: the author has to push another commit first.
  const obstacles = obstaclesOf(review).filter(
    ({ kind }) => kind !== "owner-review" || review.policyProblems.length === 0,
  );
  const state = obstacles[0]?.state ?? "passed";
  const worded = obstacles.map((obstacle) => ({ ...obstacle, ...wordingOf(obstacle, review, policy) }));
  const said = worded.length > 0 ? worded.map(({ says }) => says) : [passedText(review)];
  // While the author or an owner has to act first, what the gate merely waits for is folded away.
  const foldsWaits = state === "refused" && review.revision?.kind !== "revised";
  const shown = (ways: WayOut[], isWait: boolean): WayOut[] =>
    isWait && foldsWaits ? ways.map((way) => ({ ...way, isForOthers: true })) : ways;
  const waysOut = [
    ...worded.flatMap((one) => shown(one.waysOut, one.state === "waiting")),
    ...shown(reviewFormat(obstacles, review), true),
  ];
  const quoted = (texts: readonly string[]): Text[] => texts.slice(0, SHOWN).map((text) => t`${text}`);
  return {
    gate: "review",
    state,
    headline: t`${impactWarning(review.impact)}${joined(said, ". ")}`,
    ...(worded.length > 0 && { needsPerson: worded.some(({ needsPerson }) => needsPerson) }),
    waysOut,
    details: [
      ...section("What is wrong with the proposed policy", quoted(review.policyProblems)),
      ...impactBlocks(review.impact),
      ...findingBlocks(review, policy),
      ...section("Reviewed by", quoted(review.reviewers.map(bareName))),
      ...section("To be reviewed after merging", quoted(review.owed)),
    ],
    annotations: annotationsOf(review.findings),
  };
}

/** While a review is awaited, show how to write one, so that no reviewer has to guess and write prose. */
function reviewFormat(obstacles: readonly Obstacle[], { head }: ReviewState): WayOut[] {
  const awaitsReview = obstacles.some(({ state, kind }) => state === "waiting" && kind !== "missing-checks");
  const who = t`To report findings, list them below the command. The list ${"[]"} says that there are none.`;
  return awaitsReview ? [{ who, commands: reviewForms(head).withFindings }] : [];
}

function passedText({ reviewers, findings, owed }: ReviewState): Text {
  const count = (noun: string, amount: number): string[] => (amount > 0 ? [`${amount} ${noun}`] : []);
  const notes = [
    ...count("accepted while open", findings.filter(({ acceptance, closure }) => acceptance && !closure).length),
    ...count("deferred", findings.filter(({ deferred, acceptance }) => deferred && !acceptance).length),
    ...(owed.length > 0 ? [`${counted(owed.length, "path")} owed a review after landing`] : []),
  ];
  // "(declared)" or "(verified)" is said once, after the last of the names that it applies to.
  const sorted = reviewers.toSorted((a, b) => a.trust.localeCompare(b.trust));
  const names = sorted.map((one, index) => (sorted[index + 1]?.trust === one.trust ? bareName(one) : nameOf(one)));
  const reviewed = reviewers.length > 0 ? t`Reviewed by ${joined(names)}` : t`No review is required`;
  return t`${reviewed}; ${own(["no finding blocks", ...notes].join(", "))}`;
}

/** Goes at the start of the headline, because a commit status shows nothing else. */
function impactWarning(impact: PolicyImpact | null): Text {
  const count = impact?.numbers.length ?? 0;
  return count > 0 ? own(`Merging this would fail ${counted(count, "open pull request")}. `) : [];
}

function impactBlocks(impact: PolicyImpact | null): Block[] {
  if (!impact) return [];
  const { numbers, untried, retired } = impact;
  const failing = own(numbers.map((number) => `#${number}`).join(", "));
  const blocks = [heading(t`Open pull requests under the proposed policy`)];
  if (numbers.length > 0) blocks.push(paragraph(t`These pass the signature gate now, and would fail it: ${failing}.`));
  if (untried > 0)
    blocks.push(paragraph(own(`${counted(untried, "open pull request")} could not be tried, and may fail.`)));
  if (retired.length > 0)
    blocks.push(
      paragraph(t`To keep their signatures valid, add this to ${SETTINGS_PATH} in this pull request:`),
      code("text", ["retired:", ...retired.map((line) => `  ${line}`)]),
    );
  return blocks;
}
