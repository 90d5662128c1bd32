import { Failure } from "../../../base/failure.js";
import { shellWord } from "../../../base/strings.js";

export const CLOSE_AGAIN = "run teamgate round close again";
export const HOW_TO_ABANDON = "to give the round up, run teamgate round close --abandon <reason>";
export const HOW_TO_REVISE =
  "to change the code, run teamgate round reopen, have a builder commit the fix, run teamgate round integrate, get a new review, and close again";

export function howToMergeIn(branch: string): string {
  const merge = `git fetch && git merge ${shellWord(`origin/${branch}`)}`;
  return `if ${branch} has new commits on GitHub, run teamgate round reopen, run ${merge} in a builder's worktree, run teamgate round integrate, and close again`;
}

/** Why a step of the close cannot pass, and what can be done about it, with the likeliest first. */
export function cannotClose(why: string, ...waysOut: readonly string[]): Failure {
  return new Failure("failed", why, waysOut.join("\n"));
}

export function closedUnmerged(pull: number): Failure {
  const why = `pull request #${pull} was closed without merging the round's commit`;
  return cannotClose(why, `reopen it on GitHub, then ${CLOSE_AGAIN}`, HOW_TO_ABANDON);
}
