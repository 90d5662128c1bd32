import { counted } from "../../base/strings.js";
import { joined, own, section, type Text, t } from "../../base/text.js";
import { REAL_RUN_STATUS } from "../../context/rules/check-reports.js";
import type { Actor } from "../../ledger/events.js";
import { bareName, nameOf } from "../../policy/actor.js";
import type { Policy } from "../../policy/policy.js";
import type { Verdict, WayOut } from "../../verdict/verdict.js";
import { anOwner, SHARED_ACCOUNT } from "../../verdict/ways-out.js";
import { annotationsOf, findingBlocks } from "./report/findings.js";
import { impactBlocks, impactWarning } from "./report/policy-impact.js";
import { awaitedBotsText } from "./report/review-bots.js";
import { type Finding, mayClose } from "./rules/findings.js";
import { type Obstacle, obstaclesOf } from "./rules/obstacles.js";
import { reviewForms } from "./rules/review-prose.js";
import type { ReviewState } from "./rules/review-state.js";
import { distinctSeats, possibleReviewers } from "./rules/reviewers.js";

const SHOWN = 30;

interface Wording {
  says: Text;
  needsPerson?: boolean;
  waysOut: WayOut[];
}

export function reviewVerdict(review: ReviewState, policy: Policy): Verdict {
  const obstacles = obstaclesOf(review);
  const worded = obstacles.map((obstacle) => wordingOf(obstacle, review, policy));
  const said = worded.length > 0 ? worded.map(({ says }) => says) : [passedText(review)];
  const quoted = (texts: readonly string[]): Text[] => texts.slice(0, SHOWN).map((text) => t`${text}`);
  return {
    gate: "review",
    state: obstacles[0]?.state ?? "passed",
    headline: t`${impactWarning(review.impact)}${joined(said, ". ")}`,
    ...(worded.length > 0 && { needsPerson: worded.some(({ needsPerson }) => needsPerson) }),
    waysOut: [...worded.flatMap(({ waysOut }) => waysOut), ...reviewFormat(obstacles, review)],
    details: [
      ...section("The proposed policy", quoted(review.policyProblems)),
      ...impactBlocks(review.impact),
      ...findingBlocks(review, policy),
      ...section("Reviewed by", quoted(review.reviewers.map(bareName))),
      ...section("Owed a review after landing", quoted(review.owed)),
    ],
    annotations: annotationsOf(review.findings),
  };
}

/** While a review is awaited, show how to write one, so that no reviewer has to guess and write prose. */
function reviewFormat(obstacles: readonly Obstacle[], { head }: ReviewState): WayOut[] {
  const awaitsReview = obstacles.some(({ kind }) =>
    ["refused-reviews", "owner-review", "missing-reviews"].includes(kind),
  );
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

function wordingOf(obstacle: Obstacle, review: ReviewState, policy: Policy): Wording {
  switch (obstacle.kind) {
    case "blocking-findings":
      return blockingFindings(obstacle.findings, review, policy);
    case "policy-problems":
      return policyProblems(obstacle.problems);
    case "failed-checks":
      return failedChecks(obstacle.names);
    case "refused-reviews":
      return reviewsToResend(obstacle.reviewers, review);
    case "owner-review":
      return ownerReview(obstacle.paths, review, policy);
    case "missing-reviews":
      return missingReviews(obstacle.count, review, policy);
    case "missing-checks":
      return missingChecks(obstacle.names);
  }
}

function blockingFindings(blocking: readonly Finding[], { revision, head }: ReviewState, policy: Policy): Wording {
  const ids = blocking.slice(0, SHOWN).map(({ id }) => id);
  const closers = distinctSeats(policy).filter((actor) => blocking.some((finding) => mayClose(actor, finding)));
  const seats = closers.length > 0 ? t`, ${joined(closers.flatMap((actor) => actor.seats).slice(0, SHOWN))}` : t``;
  const kind = revision?.kind ?? "awaited";
  const them = blocking.length === 1 ? "it" : "them";
  const next = {
    awaited: `fix ${them} and push, or decline with a reason`,
    revised: `the author has pushed, so a reviewer checks the fix and closes ${them}`,
    declined: "the author declined, so an owner decides",
    stalled: "stalled, as the author has not answered in time",
    unknown: "the author commented, but still has to push a fix or decline",
  };
  return {
    says: own(
      `${counted(blocking.length, "blocking finding")} open (${ids.slice(0, 5).join(", ")}${ids.length > 5 ? ", …" : ""}): ${next[kind]}`,
    ),
    needsPerson: kind === "declined" || kind === "stalled",
    waysOut: [
      {
        who: t`Once it is fixed, the finder${seats} or ${anOwner(policy)} comments:`,
        commands: [`/teamgate close ${ids.join(" ")} ${head} <reason>`],
        isForOthers: kind !== "revised" && kind !== "declined",
      },
      {
        who: t`If you are the author and disagree, comment this. An agent adds its signature.`,
        commands: [`/teamgate decline ${ids.join(" ")} <reason>`],
        isForOthers: kind === "revised" || kind === "declined",
      },
      {
        who: t`To merge with it open, ${anOwner(policy)} comments:`,
        commands: [`/teamgate accept ${ids.join(" ")} <reason>`],
        isForOthers: kind !== "declined",
      },
    ],
  };
}

function policyProblems([first = ""]: readonly string[]): Wording {
  return {
    says: t`The proposed policy cannot land: ${first}`,
    waysOut: [{ who: t`The author corrects the policy, as listed above.`, commands: [] }],
  };
}

function reviewsToResend(reviewers: readonly Actor[], { head }: ReviewState): Wording {
  const names = joined([...new Set(reviewers.map(bareName))]);
  return {
    says: t`Waiting for ${names} to resend a refused review`,
    waysOut: [
      {
        who: t`The reviewer corrects what the reply named, and comments again:`,
        commands: [`/teamgate review ${head}`],
      },
    ],
  };
}

function ownerReview(paths: readonly string[], { head }: ReviewState, policy: Policy): Wording {
  return {
    says: t`Waiting for an owner to review ${joined(paths.slice(0, 5))}`,
    needsPerson: true,
    waysOut: [
      {
        who: t`These files set the rules, so ${anOwner(policy)} approves on GitHub or, even as the author, comments this. ${SHARED_ACCOUNT}`,
        commands: [`/teamgate review ${head}`],
      },
    ],
  };
}

function missingReviews(
  count: number,
  { reviewers, authors, head, awaitedBots }: ReviewState,
  policy: Policy,
): Wording {
  const { seats, suffice } = possibleReviewers(reviewers, authors, policy);
  const who = joined(
    [...seats.flatMap((actor) => actor.seats).slice(0, SHOWN), t`a person who is not an author`],
    " or ",
  );
  const lacking =
    policy.settings.policies["review-lab"] === "other" && authors.commitLabs.length > 0
      ? "No other lab has the seats"
      : "There are too few seats";
  const bots = awaitedBots.filter(({ couldCount }) => couldCount).map(({ name }) => name);
  const shortage =
    suffice || bots.length >= count || policy.team.seats.length === 0 ? "" : `. ${lacking}; an owner can waive`;
  return {
    says: t`Waiting for ${own(counted(count, "review"))} from ${joined([...bots, who], " or ")}${awaitedBotsText(awaitedBots)}${own(shortage)}`,
    needsPerson: !suffice && bots.length < count,
    waysOut: [
      {
        who: t`If you are the author, wait. A reviewer comments this, and an agent adds its signature. A person can approve on GitHub instead.`,
        commands: [`/teamgate review ${head}`],
      },
    ],
  };
}

function failedChecks(names: readonly string[]): Wording {
  return {
    says: t`Failed on this head: ${joined(names)}`,
    waysOut: [{ who: t`The author makes ${joined(names)} pass.`, commands: [] }],
  };
}

function missingChecks(names: readonly string[]): Wording {
  const realRun = {
    who: t`Anyone with a token posts ${REAL_RUN_STATUS} by running, at this head:`,
    commands: ["teamgate guard e2e -- <command>"],
  };
  return {
    says: t`Waiting for ${joined(names)} to pass on this head`,
    waysOut: names.map((name) =>
      name === REAL_RUN_STATUS
        ? realRun
        : { who: t`The author lets ${name} finish, or runs it again if it was skipped or cancelled.`, commands: [] },
    ),
  };
}
