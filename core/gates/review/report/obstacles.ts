import { unique } from "../../../base/lists.js";
import { counted } from "../../../base/strings.js";
import { joined, own, type Text, t } from "../../../base/text.js";
import { REAL_RUN_STATUS } from "../../../context/rules/check-reports.js";
import type { Actor } from "../../../ledger/events.js";
import { bareName } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import type { WayOut } from "../../../verdict/verdict.js";
import { AGENT_SIGNS, anOwner, SHARED_ACCOUNT } from "../../../verdict/ways-out.js";
import { waitsForPerson } from "../rules/author-response.js";
import { type Finding, mayClose } from "../rules/findings.js";
import type { Obstacle } from "../rules/obstacles.js";
import type { ReviewState } from "../rules/review-state.js";
import { distinctSeats, possibleReviewers } from "../rules/reviewers.js";

export const SHOWN = 30;

interface Wording {
  says: Text;
  needsPerson?: boolean;
  waysOut: WayOut[];
}

export function wordingOf(obstacle: Obstacle, review: ReviewState, policy: Policy): Wording {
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
  const firstIds = [...ids.slice(0, 5), ...(ids.length > 5 ? ["…"] : [])].join(", ");
  const finders = blocking.map(({ finder }) => finder).filter(({ as }) => as !== "bot");
  const closers = [...finders, ...distinctSeats(policy)].filter((actor) =>
    blocking.some((one) => mayClose(actor, one)),
  );
  const anyCloser = joined([...namesOf(closers), anOwner(policy)], " or ");
  // Under `attribution: any` the body need not have a signature to copy.
  const agentSigns = policy.settings.attribution === "signature" ? AGENT_SIGNS : t`An agent adds its signature.`;
  const kind = revision?.kind ?? "awaited";
  const needsPerson = revision !== null && waitsForPerson(revision);
  const them = blocking.length === 1 ? "it" : "them";
  const next = {
    awaited: `fix ${them} and push, or decline with a reason`,
    revised: `the author has pushed, so a reviewer checks the fix and closes ${them}`,
    declined: "the author declined, so an owner decides",
    stalled: "stalled, as the author has not answered in time and still has to push a fix or decline",
    unknown: "the author commented, but still has to push a fix or decline",
  };
  return {
    says: own(`${counted(blocking.length, "blocking finding")} open (${firstIds}): ${next[kind]}`),
    needsPerson,
    waysOut: [
      {
        who: t`If it is fixed or was a mistake, ${anyCloser} comments this. An agent adds its signature. ${SHARED_ACCOUNT}`,
        commands: [`/teamgate close ${ids.join(" ")} ${head} <reason>`],
        isForOthers: kind !== "revised" && kind !== "declined",
      },
      {
        who: t`If you are the author and disagree, comment this. ${agentSigns}`,
        commands: [`/teamgate decline ${ids.join(" ")} <reason>`],
        isForOthers: kind === "revised" || kind === "declined",
      },
      {
        who: t`To merge with it open, ${anOwner(policy)} comments this. ${SHARED_ACCOUNT}`,
        commands: [`/teamgate accept ${ids.join(" ")} <reason>`],
        isForOthers: !needsPerson,
      },
    ],
  };
}

function policyProblems([first = ""]: readonly string[]): Wording {
  return {
    says: t`Correct the proposed policy and push (${first})`,
    waysOut: [{ who: t`If you are the author, correct each problem that is listed above, and push.`, commands: [] }],
  };
}

function reviewsToResend(reviewers: readonly Actor[], { head }: ReviewState): Wording {
  const names = joined(unique(reviewers.map(bareName)));
  return {
    says: t`Waiting for ${names} to resend a refused review`,
    waysOut: [
      {
        who: t`If you are the author, wait. The reviewer corrects what Teamgate's reply named, and comments again:`,
        commands: [`/teamgate review ${head}`],
      },
    ],
  };
}

function ownerReview(paths: readonly string[], { head }: ReviewState, policy: Policy): Wording {
  return {
    // The command comes before the paths, as a commit status cuts a long headline.
    says: t`Waiting for an owner to comment ${`/teamgate review ${head}`} for ${joined(paths.slice(0, 5))}`,
    needsPerson: true,
    waysOut: [
      {
        who: t`If you are not an owner, wait. These files set the rules, so ${anOwner(policy)} approves on GitHub, or comments this. An owner who is the author can only comment. ${SHARED_ACCOUNT}`,
        commands: [`/teamgate review ${head}`],
      },
    ],
  };
}

function missingReviews(count: number, review: ReviewState, policy: Policy): Wording {
  const { reviewers, authors, head, awaitedBots } = review;
  const { seats, suffice } = possibleReviewers(reviewers, authors, policy);
  const bots = awaitedBots.filter(({ couldCount }) => couldCount).map(({ name }) => name);
  const who = joined([...bots, ...namesOf(seats), t`a person who is not an author`], " or ");
  const needsPerson = !suffice && bots.length < count;

  // Name each bot plainly, never with the mention or the phrase that starts it.
  const notes = awaitedBots.map(({ name, why }) => t`${name} ${own(why)}`);
  if (needsPerson && policy.team.seats.length > 0) {
    const needsOtherLab = policy.settings.policies["review-lab"] === "other" && authors.commitLabs.length > 0;
    notes.push(own(`${needsOtherLab ? "No other lab has the seats" : "There are too few seats"}; an owner can waive`));
  }
  return {
    says: joined([t`Waiting for ${own(counted(count, "review"))} from ${who}`, ...notes], ". "),
    needsPerson,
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
    says: t`Failed on this head: ${joined(names)}. Fix that and push`,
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

function namesOf(actors: readonly Actor[]): string[] {
  return unique(actors.flatMap(({ as, seats, login }) => (as === "seat" ? seats : [login]))).slice(0, SHOWN);
}
