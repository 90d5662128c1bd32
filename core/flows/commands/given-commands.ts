import { mentionsTeamgate, readComment, type TypedCommand } from "../../commands/read-comment.js";
import { FORMAT, type Stamp } from "../../ledger/events.js";
import { foldThread, type ThreadRecord } from "../../ledger/thread-record.js";
import { Failure } from "../../report/failure.js";
import { isOpenerShared } from "../../review/authors.js";
import { hasAccess, type Role, type Speaker, speakerOf } from "../../team/speaker.js";
import { attempt, isPassing } from "../attempt.js";
import { onceEach } from "../once.js";
import type { Comment } from "../ports/threads.js";
import type { Conversation } from "./scene.js";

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
  speaker(record?: ThreadRecord): Promise<Speaker | null>;
}

/** Every command in a conversation, oldest first. They are read from it, so a lost webhook loses none. */
export async function givenCommands(conversation: Conversation): Promise<GivenCommand[]> {
  const { site } = conversation;
  // Who may do what is not known while GitHub withholds the policy.
  if (site.broken && isPassing(site.broken)) return [];
  const roleOf = onceEach((login: string) => site.repo.roleOf(login));
  const accessOf = async ({ id, account: { login } }: Comment): Promise<Role | null> => {
    const role = id === site.vouchedComment ? "write" : await roleOf(login);
    return hasAccess(login, role, site.policy.settings) ? role : null;
  };

  const given: GivenCommand[] = [];
  for (const comment of (await conversation.comments()).filter(({ body }) => mentionsTeamgate(body))) {
    if (comment.body.length > LONG_COMMENT && !(await accessOf(comment))) continue;
    const speaker = async (record: ThreadRecord = foldThread([])): Promise<Speaker | null> => {
      const role = await accessOf(comment);
      return role && speakerIn(conversation, comment, role, record);
    };
    for (const typed of readComment(comment.body))
      given.push({ ...typed, comment, speaker, source: `${sourcesOf(comment)}${typed.line}` });
  }
  return given;
}

/** What the source of each command in a comment starts with. */
export function sourcesOf({ id }: Comment): string {
  return `comment:${id}:`;
}

export function stampOf({ subject }: Conversation, { comment, source }: GivenCommand, { actor }: Speaker): Stamp {
  return { v: FORMAT, at: comment.createdAt, actor, commit: subject?.pull.head.sha ?? null, source };
}

async function speakerIn(
  { site, subject }: Conversation,
  { account, body }: Comment,
  role: Role,
  record: ThreadRecord,
): Promise<Speaker> {
  const speaker = (openedForSeat: boolean): Speaker =>
    speakerOf({ account, role, text: body, openedForSeat }, site.policy);
  if (subject?.pull.opener.login !== account.login) return speaker(false);
  const authors = await attempt(() => subject.authors(record));
  if (!(authors instanceof Failure)) return speaker(isOpenerShared(authors));
  // Where the commits cannot be listed, a seat may have signed them. A refusal is final, so it waits if that could pass.
  const cautious = speaker(true);
  if (cautious.doubt && isPassing(authors)) throw authors;
  return cautious;
}
