// Which commit a command is about. It must never count for a push that its writer has not seen.
import { Refusal } from "../base/failure.js";
import { isAfter } from "../base/times.js";
import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Change } from "../ledger/events.js";
import type { Pull } from "../ports/pulls.js";
import { isGateName } from "../verdict/verdict.js";
import { isFullHash } from "./parsing/words.js";

/** An agent may push while an owner reads, so a head that is younger than this has to be named. */
const READING_TIME_MS = 10 * 60_000;

export const SHORT_HASH = "A hash must have all 40 digits";
const BEFORE_PUSH = "The comment names no commit, and may have been written before the latest push";

/** A refusal that holds the whole command to paste. `command` has the head's full hash in it. */
export function askForHash(why: string, command: string): Refusal {
  return new Refusal(`${why}. If you have read the latest push, paste this:\n/teamgate ${command}`);
}

/** The reply must ask for the rest of the comment too: a `review` line that is pasted alone is a clean review. */
export function askToResend(command: string): Refusal {
  const rest = "Below it, repeat the rest of your comment, such as findings or a signature";
  return new Refusal(`${SHORT_HASH}. Start a new comment with this line. ${rest}.\n/teamgate ${command}`);
}

export async function requireChangeAt(pr: PullContext, sha: string): Promise<Change> {
  const change = await pr.changeIfAny(sha);
  if (change) return change;
  throw new Refusal(
    `There is no commit ${sha} to compare with the base. Check the hash: the head is ${pr.pull.head.sha}`,
  );
}

export async function requireCommentAfterHead({ context, pull }: PullContext, commentedAt: string): Promise<void> {
  if (await isCommentAfterHead(context, pull, commentedAt)) return;
  throw new Refusal(
    `${BEFORE_PUSH}. If you have read that push, send the command again with its hash: ${pull.head.sha}`,
  );
}

/** Why a typed hash cannot be used, or null if it is whole. */
export function doubtAboutHash(typed: string, { number, head }: Pull): string | null {
  if (isFullHash(typed)) return null;
  return head.sha.startsWith(typed) ? SHORT_HASH : `"${typed}" is not the head of #${number}`;
}

/** Why a command with no hash may be about another head than the current one, or null if it cannot be. */
export async function doubtAboutHead(context: RepoContext, pull: Pull, commentedAt: string): Promise<string | null> {
  if (!(await isCommentAfterHead(context, pull, commentedAt))) return BEFORE_PUSH;
  if (pull.state !== "open") return null;
  // The author chooses a commit's date, and a head that is pushed again has old results. So ask GitHub for the time.
  const push = pull.head.isFork ? null : await context.repo.pushes.latest(pull.head.branch);
  if (push?.commit !== pull.head.sha)
    return "The comment names no commit, and GitHub does not show when the latest push was made";
  const harmlessUntil = Math.max(Date.parse(pull.openedAt), Date.parse(commentedAt) - READING_TIME_MS);
  if (Date.parse(push.at) <= harmlessUntil) return null;
  return `The comment names no commit, and #${pull.number} was pushed to in the last ten minutes`;
}

/** A comment that is older than the head's first gate result may be about the previous head. */
async function isCommentAfterHead({ repo }: RepoContext, { head }: Pull, commentedAt: string): Promise<boolean> {
  return (await repo.results.statuses(head.sha)).some(({ name, at }) => isGateName(name) && isAfter(commentedAt, at));
}
