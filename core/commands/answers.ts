import { isTagged } from "../base/comment-tag.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Comment } from "../ports/threads.js";
import { type Answer, replyTag, replyTo } from "./replies.js";
import type { PostedText } from "./review-texts.js";

/**
 * Teamgate's own comments. Any bot's count, so that changing the token, or moving from Action to App, reposts nothing.
 */
export async function ownComments({ repo }: RepoContext, comments: readonly Comment[]): Promise<Comment[]> {
  const tagged = comments.filter(({ body }) => isTagged(body));
  const self = tagged.some(({ account }) => !account.isBot) ? await repo.self() : null;
  return tagged.filter(({ account }) => account.isBot || account.login === self);
}

/** A read that lags can hide a comment just posted, which is then posted again. This deletes the later copies. */
export async function deleteRepeats(context: RepoContext, comments: readonly Comment[]): Promise<void> {
  const tags = new Set<string | undefined>();
  for (const { id, account, body } of await ownComments(context, comments)) {
    const [tag] = body.split(/\r?\n/, 1);
    if (tags.has(tag) && account.login === (await context.repo.self())) await context.repo.threads.deleteComment(id);
    tags.add(tag);
  }
}

export function deleteRepeatedReplies(context: RepoContext, comments: readonly Comment[]): Promise<void> {
  const replies = comments.filter(({ body }) => /^<!-- teamgate:(reply|postponed) /.test(body));
  return deleteRepeats(context, replies);
}

/** Posts only the reactions and replies that are missing, so the next job makes up for one that crashed. */
export async function postAnswers(
  context: RepoContext,
  thread: number,
  comments: readonly Comment[],
  answers: ReadonlyMap<PostedText, Answer[]>,
): Promise<void> {
  if (answers.size === 0) return;
  await deleteRepeatedReplies(context, comments);
  const posted = new Set((await ownComments(context, comments)).map(({ body }) => body.split(/\r?\n/, 1)[0]));
  for (const [comment, commentAnswers] of answers) {
    const { inReview } = comment;
    if (!inReview && !comment.acknowledged && commentAnswers.some(({ kind }) => kind === "done"))
      await context.repo.threads.acknowledge(comment.id);
    const tag = replyTag(inReview?.key ?? comment.id, commentAnswers);
    if (!tag || posted.has(tag)) continue;
    const url = inReview?.url ?? `${context.about.url}/issues/${thread}#issuecomment-${comment.id}`;
    await context.repo.threads.comment(thread, `${tag}\n${replyTo(url, commentAnswers)}`);
  }
}
