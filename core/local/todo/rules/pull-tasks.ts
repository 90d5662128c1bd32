import { counted } from "../../../base/strings.js";
import { plain, terminalLines } from "../../../base/text.js";
import { REAL_RUN_STATUS } from "../../../context/rules/check-reports.js";
import { markerText } from "../../../gates/red-marker/report.js";
import { type Obstacle, obstaclesOf } from "../../../gates/review/rules/obstacles.js";
import type { ReviewState } from "../../../gates/review/rules/review-state.js";
import { possibleReviewers } from "../../../gates/review/rules/reviewers.js";
import type { Actor, Marker } from "../../../ledger/events.js";
import type { Policy } from "../../../policy/policy.js";
import type { Seat } from "../../../policy/team.js";
import { checkName, type Verdict } from "../../../verdict/verdict.js";
import { awaitsAuthor, findingTasks, isAuthorSeat, seatWord } from "./finding-tasks.js";
import type { Task } from "./task.js";

export interface PullState {
  number: number;
  verdicts: readonly Verdict[];
  /** Null if the review gate passes or is undecided. */
  review: ReviewState | null;
  /** Work in this checkout that the pull request lacks. */
  unpushed: { commits: number; files: number; command: string };
}

export function pullTasks(pull: PullState, seat: Seat | null, isAuthor: boolean, policy: Policy): Task[] {
  const failing = pull.verdicts.filter(({ state }) => state !== "passed");
  return failing.flatMap((verdict) => {
    if (verdict.gate === "review" && pull.review) return reviewTasks(pull, pull.review, seat, policy);
    if (verdict.gate === "red-marker" && verdict.state !== "undecided") return [];
    return [verdictTask(verdict, isAuthor && verdict.state === "refused")];
  });
}

function verdictTask({ gate, headline, waysOut, details }: Verdict, isYours: boolean): Task {
  return {
    kind: "blocker",
    isYours,
    title: `${checkName(gate)}: ${plain(headline)}`,
    details: [...waysOut.map(({ who }) => plain(who)), ...terminalLines(details)],
    // An agent must not post an owner's command.
    commands: isYours ? (waysOut.find(({ isForOthers }) => !isForOthers)?.commands ?? []) : [],
  };
}

function reviewTasks(pull: PullState, review: ReviewState, seat: Seat | null, policy: Policy): Task[] {
  const { number, unpushed } = pull;
  const isAuthor = isAuthorSeat(seat, review.authors);
  const submit = `teamgate review --pr ${number} --as ${seatWord(seat)} --findings <file>`;
  const status = `teamgate status ${number}`;
  const blocker = (isYours: boolean, title: string, command: string, details: string[] = []): Task[] => [
    { kind: "blocker", isYours, title, details, commands: [isYours ? command : status] },
  ];
  const tasksFor = (obstacle: Obstacle): Task[] => {
    switch (obstacle.kind) {
      case "blocking-findings":
        return [
          ...(isAuthor ? unpushedTasks(pull, review) : []),
          ...findingTasks(
            obstacle.findings,
            { seat, isAuthor },
            {
              deliver: unpushed.command,
              decline: (id) => `/teamgate decline ${id} <why>`,
              close: (id) => `/teamgate close ${id} ${review.head} <why>`,
            },
          ),
        ];
      case "policy-problems":
        return blocker(isAuthor, "The proposed policy must be corrected", unpushed.command, obstacle.problems);
      case "failed-checks":
        return blocker(isAuthor, `These checks must pass: ${obstacle.names.join(", ")}`, `gh pr checks ${number}`);
      case "refused-reviews":
        return blocker(isAmong(seat, obstacle.reviewers), "A review could not be read, and must be sent again", submit);
      case "missing-reviews": {
        const mayReview = !isAuthor && isAmong(seat, possibleReviewers(review.reviewers, review.authors, policy).seats);
        return blocker(mayReview, `#${number} needs ${counted(obstacle.count, "more review")}`, submit);
      }
      case "owner-review":
        return blocker(false, "An owner must review these files", status, obstacle.paths);
      case "missing-checks":
        return obstacle.names.flatMap((name) =>
          blocker(
            isAuthor && name === REAL_RUN_STATUS,
            `${name} has not passed on this head`,
            "teamgate guard e2e -- <command>",
          ),
        );
    }
  };
  return obstaclesOf(review).flatMap(tasksFor);
}

function unpushedTasks(
  { number, unpushed: { commits, files, command } }: PullState,
  { findings }: ReviewState,
): Task[] {
  const ids = findings.filter(awaitsAuthor).map(({ id }) => id);
  // Unpushed commits count after an earlier push too, as that push may not have fixed the findings.
  if (commits === 0 && (files === 0 || ids.length === 0)) return [];
  const work = [
    ...(files > 0 ? [counted(files, "uncommitted file")] : []),
    ...(commits > 0 ? [counted(commits, "unpushed commit")] : []),
  ];
  const title = `#${number} has blocking findings, and this checkout holds ${work.join(" and ")}`;
  return [
    {
      kind: "unpushed",
      isYours: true,
      title,
      details: [],
      commands: [...(files > 0 ? ["git commit -a"] : []), command],
    },
  ];
}

/** A marker on GitHub is for the seat that claimed it, until a fix is admitted. An unclaimed one is the lead's. */
export function markerTask(marker: Marker, seat: Seat | null): Task {
  const { id, claimed_by: holder, fixes } = marker;
  const isYours = fixes.length === 0 && (holder ? isAmong(seat, [holder]) : seat?.leads === true);
  return {
    kind: "marker",
    isYours,
    title: `${isYours && holder ? "Repair the red marker" : "Merges are stopped by the red marker"} ${plain(markerText(marker))}`,
    details: marker.url ? [marker.url] : [],
    commands: [holder ? "teamgate status" : `/teamgate claim ${id}`],
  };
}

function isAmong(seat: Seat | null, actors: readonly Actor[]): boolean {
  return seat !== null && actors.some(({ seats }) => seats.includes(seat.name.toLowerCase()));
}
