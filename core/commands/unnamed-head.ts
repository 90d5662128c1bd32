import { Refusal } from "../base/failure.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Pull } from "../ports/pulls.js";
import { isFullHash } from "./parsing/words.js";
import { isCommentAfterHead } from "./review.js";

/** An agent may push while an owner reads, so a head that is younger than this has to be named. */
const READING_TIME_MS = 10 * 60_000;

export const SHORT_HASH = "A hash must have all 40 digits";

/** A refusal that holds the whole command to paste. `command` has the head's full hash in it. */
export function askForHash(why: string, command: string): Refusal {
  return new Refusal(`${why}. If you have read the latest push, paste this:\n/teamgate ${command}`);
}

/** Why a typed hash cannot be used, or null if it is whole. */
export function doubtAboutHash(typed: string, { number, head }: Pull): string | null {
  if (isFullHash(typed)) return null;
  return head.sha.startsWith(typed) ? SHORT_HASH : `"${typed}" is not the head of #${number}`;
}

/** Why a command with no hash may be about another head than the current one, or null if it cannot be. */
export async function doubtAboutHead(context: RepoContext, pull: Pull, commentedAt: string): Promise<string | null> {
  if (!(await isCommentAfterHead({ context, pull }, commentedAt)))
    return "The comment names no commit, and may have been written before the latest push";
  if (pull.state !== "open") return null;
  // The author chooses a commit's date, and a head that is pushed again has old results. So ask GitHub for the time.
  const push = pull.head.isFork ? null : await context.repo.pushes.latest(pull.head.branch);
  if (push?.commit !== pull.head.sha)
    return "The comment names no commit, and GitHub does not show when the latest push was made";
  const harmlessUntil = Math.max(Date.parse(pull.openedAt), Date.parse(commentedAt) - READING_TIME_MS);
  return Date.parse(push.at) > harmlessUntil
    ? `The comment names no commit, and #${pull.number} was pushed to in the last ten minutes`
    : null;
}
