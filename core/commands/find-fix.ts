import { Refusal } from "../base/failure.js";
import { isStoppedBy } from "../gates/red-marker/rules/markers.js";
import type { Marker } from "../ledger/events.js";
import type { PullSummary } from "../ports/pulls.js";
import type { CommandContext } from "./definition.js";
import { askForHash, doubtAboutHead, SHORT_HASH } from "./named-commit.js";
import { isFullHash, type Words } from "./parsing/words.js";

/** How `/teamgate fix` names its pull request. With neither, it means the one that the comment is on. */
interface FixName {
  number: number | null;
  /** What was typed for the hash of its head. */
  typed: string | null;
}

export function readFixName(words: Words): FixName {
  const number = words.maybe(/^#[1-9]\d{0,8}$/);
  // Any other word counts as a mistyped hash, so that it is never taken to mean the current head.
  const typed = words.typedSha() ?? words.maybe(/./)?.toLowerCase() ?? null;
  return { number: number ? Number(number.slice(1)) : null, typed };
}

/** The open pull request to admit. Refuses unless it is certain which head the commenter means. */
export async function findFix(
  { id, branch }: Marker,
  { number, typed }: FixName,
  { context, header, pr }: CommandContext,
): Promise<PullSummary> {
  const { pulls } = context.repo;
  const isStopped = (pull: PullSummary): boolean =>
    pull.state === "open" && isStoppedBy(branch, pull, context.isIntegration);
  const meant = number && number !== pr?.pull.number ? await pulls.get(number) : pr?.pull;
  const stopped = `${context.isIntegration(branch) ? "into" : "from"} ${branch}`;
  const notStopped = (pull: number): Refusal =>
    new Refusal(`${id} does not stop #${pull}, or that is not open. Name an open pull request ${stopped}.`);
  const whichOne = `Teamgate cannot tell which pull request is the fix. Give its number:\n/teamgate fix ${id} #<number>`;

  if (typed === null) {
    if (!meant) throw number ? notStopped(number) : new Refusal(whichOne);
    if (!isStopped(meant)) throw notStopped(meant.number);
    const doubt = await doubtAboutHead(context, meant, header.at);
    if (doubt) throw askForHash(doubt, `fix ${id} ${meant.head.sha}`);
    return meant;
  }

  const matches = (pull: PullSummary): boolean =>
    isStopped(pull) && pull.head.sha.startsWith(typed) && (number ?? pull.number) === pull.number;
  const found = meant && matches(meant) ? meant : (await pulls.open()).find(matches);
  if (isFullHash(typed)) {
    if (!found)
      throw new Refusal(
        `No open pull request that ${id} stops has the head ${typed}. If the fix has been pushed to since, name its new head.`,
      );
    return found;
  }
  if (found)
    throw askForHash(
      `${SHORT_HASH}. This one is the start of the head of #${found.number}`,
      `fix ${id} ${found.head.sha}`,
    );
  if (!meant || !isStopped(meant)) throw new Refusal(whichOne);
  throw askForHash(`"${typed}" is not the head of #${meant.number}`, `fix ${id} ${meant.head.sha}`);
}
