import { attempt, Failure, isRetryable } from "../base/failure.js";
import { onceEach } from "../base/once.js";
import { compareTimes, isAfter } from "../base/times.js";
import type { PullContext } from "../context/pull-context.js";
import { isOpenerShared } from "../context/rules/authors.js";
import { foldThread, type ThreadRecord } from "../ledger/thread-record.js";
import { accountActor, isSameAccount } from "../policy/actor.js";
import { type Commenter, commenterOf, hasAccess, type Role } from "../policy/commenter.js";
import type { Comment } from "../ports/threads.js";
import type { Conversation, PlaceInReview } from "./definition.js";
import { type ParsedCommand, readComment, readReviewText } from "./read-comment.js";

/** A text that may hold commands. `inReview` is set for a review's body or an inline comment. */
export interface PostedText extends Comment {
  inReview?: PlaceInReview;
}

export interface PostedCommand extends ParsedCommand {
  comment: PostedText;
  /** The command's id in the ledger, which keeps it from running twice. */
  source: string;
  /**
   * Who wrote it, or null for an account without access. This costs an API call, so ask only for a new command.
   * Omit `record` if the ledger cannot be read.
   */
  commenter(record?: ThreadRecord): Promise<Commenter | null>;
}

/** For a longer comment, check the writer's access first: parsing an outsider's crafted text could be slow. */
const LONG_COMMENT = 8192;
/** An opener without access is not heard once the pull request's ledger file has this many entries. */
const MAX_ENTRIES_FOR_OPENER = 1000;
/** The ledger cannot say whether these ran, so Teamgate's reaction does. Somebody else's must not count. */
const KNOWN_BY_REACTION = ["recheck", "repair"];

/** The prefix shared by the `source` of every command in a comment. */
export function sourcePrefixOf({ id }: Comment): string {
  return `comment:${id}:`;
}

export function isByOpener({ account }: Comment, { pr }: Conversation): boolean {
  return pr !== null && isSameAccount(account, pr.pull.opener);
}

/**
 * Every command in the thread, and in the reviews of `reviewed`, oldest first. Reading the whole thread means that a
 * lost webhook loses no command.
 */
export async function readPostedCommands(
  conversation: Conversation,
  reviewed: PullContext | null,
): Promise<PostedCommand[]> {
  const { context } = conversation;
  // Permissions come from the policy, so run nothing until it can be fetched.
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  const roleOf = onceEach((login: string) => context.repo.roleOf(login));
  const accessOf = async ({ id, inReview, account: { login } }: PostedText): Promise<Role | null> => {
    const role = id === context.ownCommentId && !inReview ? "write" : await roleOf(login);
    return hasAccess(login, role, context.policy.settings) ? role : null;
  };
  // An outsider's commands do not run either way, and must not cost a call each.
  const hasOwnReaction = async (text: PostedText): Promise<boolean> =>
    (isByOpener(text, conversation) || (await accessOf(text)) !== null) &&
    context.repo.threads.hasAcknowledged(text.id);

  const commands: PostedCommand[] = [];
  for (const text of await textsOf(conversation, reviewed)) {
    if (text.body.length > LONG_COMMENT && !(await accessOf(text))) continue;
    const { inReview, body } = text;
    const parsedCommands = inReview ? readReviewText(body) : readComment(body);
    const mustBeOwn =
      text.acknowledged && parsedCommands.some(({ command }) => KNOWN_BY_REACTION.includes(command.name));
    const comment = mustBeOwn ? { ...text, acknowledged: await hasOwnReaction(text) } : text;
    for (const parsed of parsedCommands) {
      const commenter = async (record: ThreadRecord = foldThread([])): Promise<Commenter | null> => {
        const role = await accessOf(comment);
        const known = role && (await identify(comment, role, conversation, record));
        const isHeard = known && !(comment.account.isBot && known.whyUnidentified);
        if (isHeard || parsed.command.name !== "decline") return known;
        return decliningOpener(comment, conversation, record) ?? known;
      };
      const source = inReview ? `${inReview.key}:${parsed.key}` : `${sourcePrefixOf(comment)}${parsed.key}`;
      commands.push({ ...parsed, comment, source, commenter });
    }
  }
  return commands;
}

async function textsOf({ comments }: Conversation, reviewed: PullContext | null): Promise<PostedText[]> {
  // If the reviews cannot be read, the finding sources report it. The conversation's commands must still run.
  const [posted, inReviews] = await Promise.all([comments(), reviewed ? attempt(() => reviewTexts(reviewed)) : []]);
  // A quick test spares most texts from being parsed.
  return [...(inReviews instanceof Failure ? [] : inReviews), ...posted]
    .filter(({ body }) => /\/teamgate/i.test(body))
    .sort((a, b) => compareTimes(a.createdAt, b.createdAt));
}

/**
 * The bodies of GitHub's reviews, and their inline comments. Neither shows whether it was edited, so they can only add
 * findings. They get no reaction: the finding is listed, and anything else gets a reply.
 */
async function reviewTexts(pr: PullContext): Promise<PostedText[]> {
  const submittedAt = new Map((await pr.reviews()).map(({ id, at }) => [id, at]));
  const fixed = { edited: false, acknowledged: false };
  const bodies = (await pr.reviews()).map(({ id, account, body, at, url }) => {
    const inReview = { key: `review-${id}`, url, path: null, line: null };
    return { ...fixed, id, account, body, createdAt: at, inReview };
  });
  const inline = (await pr.inlineComments()).map(({ id, reviewId, account, body, createdAt, url, path, line }) => {
    const inReview = { key: `inline-${id}`, url, path, line };
    // An inline comment is dated when it was drafted, but nobody sees it until its review is submitted.
    return { ...fixed, id, account, body, createdAt: submittedAt.get(reviewId ?? 0) ?? createdAt, inReview };
  });
  return [...bodies, ...inline];
}

async function identify(
  comment: Comment,
  role: Role,
  conversation: Conversation,
  record: ThreadRecord,
): Promise<Commenter> {
  const { context, pr } = conversation;
  const commenter = (openedByAgent: boolean): Commenter =>
    commenterOf({ account: comment.account, role, text: comment.body, openedByAgent }, context.policy);
  if (!pr || !isByOpener(comment, conversation)) return commenter(false);
  const authors = await attempt(() => pr.authors(record));
  if (!(authors instanceof Failure)) return commenter(isOpenerShared(authors));
  // The commits could not be listed, so assume that an agent shares this account.
  // If that would refuse the command and the error is retryable, retry instead: a refusal is permanent.
  const cautious = commenter(true);
  if (cautious.whyUnidentified && isRetryable(authors)) throw authors;
  return cautious;
}

/** The opener needs no access to decline, but only once there is a finding, and cannot fill the ledger that way. */
function decliningOpener(comment: Comment, conversation: Conversation, record: ThreadRecord): Commenter | null {
  const isAsked = record.findings.some(({ raised }) => !isAfter(raised.at, comment.createdAt));
  if (!isByOpener(comment, conversation) || !isAsked || record.outcomes.size >= MAX_ENTRIES_FOR_OPENER) return null;
  return { actor: { ...accountActor(comment.account), trust: "verified" }, whyUnidentified: null };
}
