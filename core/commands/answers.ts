import { isTagged } from "../base/comment-tag.js";
import { markdownOf } from "../base/markdown.js";
import { type Block, code, list, own, paragraph, t } from "../base/text.js";
import type { RepoContext } from "../context/repo-context.js";
import { subjectOf } from "../policy/lines.js";
import type { Comment } from "../ports/threads.js";
import type { Conversation } from "./definition.js";
import type { PostedText } from "./posted-commands.js";
import { COMMENT_COMMANDS } from "./table.js";

/** The outcome of one command. Every later job tries a postponed command again. */
export type Answer = { kind: "done" | "help" } | { kind: "refused" | "postponed"; line: number; why: string };

/** Posts only the reactions and replies that are missing, so the next job makes up for one that crashed. */
export async function postAnswers(
  { context, thread, comments }: Conversation,
  answersByComment: ReadonlyMap<PostedText, Answer[]>,
): Promise<void> {
  if (answersByComment.size === 0) return;
  const { threads } = context.repo;
  await deleteRepeatedReplies(context, await comments());
  const posted = new Set((await ownComments(context, await comments())).map(({ body }) => subjectOf(body)));
  for (const [{ id, inReview, acknowledged }, answers] of answersByComment) {
    const has = (wanted: Answer["kind"]): boolean => answers.some(({ kind }) => kind === wanted);
    if (!inReview && !acknowledged && has("done")) await threads.acknowledge(id);

    // This hidden first line tells later jobs that the reply was posted.
    const tag = `<!-- teamgate:${has("postponed") ? "postponed" : "reply"} ${inReview?.key ?? id} -->`;
    const url = inReview?.url ?? `${context.about.url}/issues/${thread}#issuecomment-${id}`;
    const reply = [...answers.flatMap((answer) => refusalBlocks(answer, url)), ...(has("help") ? helpBlocks() : [])];
    if (reply.length > 0 && !posted.has(tag)) await threads.comment(thread, `${tag}\n${markdownOf(reply)}`);
  }
}

function refusalBlocks(answer: Answer, url: string): Block[] {
  if (!("why" in answer)) return [];
  const command = t`The command on line ${answer.line} of ${[{ label: "this comment", url }]}`;
  const why = code("text", [answer.why]);
  if (answer.kind === "postponed")
    return [paragraph(t`${command} cannot run yet:`), why, paragraph(t`It will run by itself once that is fixed.`)];
  const next = t`Editing that comment does nothing. Put your next command in a new one.`;
  return [paragraph(t`${command} was not run:`), why, paragraph(next)];
}

function helpBlocks(): Block[] {
  return [
    paragraph(
      t`Start a line of a new comment with a command. Commands in quotes, in code and in edited comments do not run. ${"<sha>"} is a commit's full hash, all 40 digits.`,
    ),
    list(COMMENT_COMMANDS.map(({ usage, does, who }) => t`${`/teamgate ${usage}`} ${own(`${does} Who: ${who}.`)}`)),
    paragraph(
      t`An agent ends the comment with its signature. A person whose account agents also use ends it with ${"Owner: <login>"}. A seat is an agent that the team file lists.`,
    ),
  ];
}

/** Any bot's count as Teamgate's own, so that changing the token, or moving from Action to App, reposts nothing. */
export async function ownComments({ repo }: RepoContext, comments: readonly Comment[]): Promise<Comment[]> {
  const tagged = comments.filter(({ body }) => isTagged(body));
  const self = tagged.some(({ account }) => !account.isBot) ? await repo.self() : null;
  return tagged.filter(({ account }) => account.isBot || account.login === self);
}

/** A read that lags can hide a comment just posted, which is then posted again. This deletes the later copies. */
export async function deleteRepeats(context: RepoContext, comments: readonly Comment[]): Promise<void> {
  const tags = new Set<string>();
  for (const { id, account, body } of await ownComments(context, comments)) {
    const tag = subjectOf(body);
    if (tags.has(tag) && account.login === (await context.repo.self())) await context.repo.threads.deleteComment(id);
    tags.add(tag);
  }
}

export function deleteRepeatedReplies(context: RepoContext, comments: readonly Comment[]): Promise<void> {
  const replies = comments.filter(({ body }) => /^<!-- teamgate:(reply|postponed) /.test(body));
  return deleteRepeats(context, replies);
}
