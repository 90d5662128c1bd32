import { attempt, isRetryable } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import { onceEach } from "../base/once.js";
import { isOpenerShared } from "../context/rules/authors.js";
import { type EventHeader, FORMAT } from "../ledger/events.js";
import { foldThread, type ThreadRecord } from "../ledger/thread-record.js";
import { type Commenter, commenterOf, hasAccess, type Role } from "../policy/commenter.js";
import type { Comment } from "../ports/threads.js";
import type { Conversation } from "./command-context.js";
import { mentionsTeamgate, readComment, type TypedCommand } from "./read-comment.js";

/** Past this, asking who wrote a comment is cheaper than parsing what an outsider may have crafted. */
const LONG_COMMENT = 8192;

export interface GivenCommand extends TypedCommand {
  comment: Comment;
  /** Names it in the ledger, so that it runs once. */
  source: string;
  /**
   * Null for an account without access. It costs a call, so it is asked only for a command not yet run.
   * `record` is left out where the ledger cannot be read.
   */
  commenter(record?: ThreadRecord): Promise<Commenter | null>;
}

/** Every command in a conversation, oldest first. They are read from it, so a lost webhook loses none. */
export async function givenCommands(conversation: Conversation): Promise<GivenCommand[]> {
  const { context } = conversation;
  // Who may do what is not known while GitHub withholds the policy.
  if (context.policyError && isRetryable(context.policyError)) return [];
  const roleOf = onceEach((login: string) => context.repo.roleOf(login));
  const accessOf = async ({ id, account: { login } }: Comment): Promise<Role | null> => {
    const role = id === context.ownCommentId ? "write" : await roleOf(login);
    return hasAccess(login, role, context.policy.settings) ? role : null;
  };

  const given: GivenCommand[] = [];
  for (const comment of (await conversation.comments()).filter(({ body }) => mentionsTeamgate(body))) {
    if (comment.body.length > LONG_COMMENT && !(await accessOf(comment))) continue;
    const commenter = async (record: ThreadRecord = foldThread([])): Promise<Commenter | null> => {
      const role = await accessOf(comment);
      return role && commenterIn(conversation, comment, role, record);
    };
    for (const typed of readComment(comment.body))
      given.push({ ...typed, comment, commenter, source: `${sourcesOf(comment)}${typed.line}` });
  }
  return given;
}

/** What the source of each command in a comment starts with. */
export function sourcesOf({ id }: Comment): string {
  return `comment:${id}:`;
}

export function headerOf({ pr }: Conversation, { comment, source }: GivenCommand, { actor }: Commenter): EventHeader {
  return { v: FORMAT, at: comment.createdAt, actor, commit: pr?.pull.head.sha ?? null, source };
}

async function commenterIn(
  { context, pr }: Conversation,
  { account, body }: Comment,
  role: Role,
  record: ThreadRecord,
): Promise<Commenter> {
  const commenter = (openedByAgent: boolean): Commenter =>
    commenterOf({ account, role, text: body, openedByAgent }, context.policy);
  if (pr?.pull.opener.login !== account.login) return commenter(false);
  const authors = await attempt(() => pr.authors(record));
  if (!(authors instanceof Failure)) return commenter(isOpenerShared(authors));
  // Where the commits cannot be listed, a seat may have signed them. A refusal is final, so it waits if that could pass.
  const cautious = commenter(true);
  if (cautious.whyUnidentified && isRetryable(authors)) throw authors;
  return cautious;
}
