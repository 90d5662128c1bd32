import { attempt, isRetryable } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import { onceEach } from "../base/once.js";
import type { PullContext } from "../context/pull-context.js";
import { foldThread, type ThreadRecord } from "../ledger/thread-record.js";
import { accountActor, isSameAccount } from "../policy/actor.js";
import { type Commenter, hasAccess, type Role } from "../policy/commenter.js";
import type { Conversation } from "./definition.js";
import { mentionsTeamgate, readComment } from "./read-comment.js";
import { commandInReview, type PostedText, reviewTexts, sourceInReview } from "./review-texts.js";
import { identifyCommenter, type PostedCommand, sourcePrefixOf } from "./run-command.js";

/** For a longer comment, check the writer's access first: parsing an outsider's crafted text could be slow. */
const LONG_COMMENT = 8192;
/** An opener without access is not heard once the pull request's ledger file has this many entries. */
const MAX_ENTRIES_FOR_OPENER = 1000;
/** The ledger cannot say whether these ran, so Teamgate's reaction does. Somebody else's must not count. */
const KNOWN_BY_REACTION = ["recheck", "repair"];

/**
 * Every command in the thread, and in the reviews of `reviewed`, oldest first. Reading the whole thread means that a
 * lost webhook loses no command.
 */
export async function readPostedCommands(
  conversation: Conversation,
  reviewed: PullContext | null,
): Promise<PostedCommand[]> {
  const { context, pr } = conversation;
  // Permissions come from the policy, so run nothing until it can be fetched.
  if (context.policyError && isRetryable(context.policyError)) return [];
  const roleOf = onceEach((login: string) => context.repo.roleOf(login));
  const accessOf = async ({ id, inReview, account: { login } }: PostedText): Promise<Role | null> => {
    const role = id === context.ownCommentId && !inReview ? "write" : await roleOf(login);
    return hasAccess(login, role, context.policy.settings) ? role : null;
  };
  // An outsider's commands do not run either way, and must not cost a call each.
  const hasOwnReaction = async (text: PostedText): Promise<boolean> =>
    ((pr !== null && isSameAccount(text.account, pr.pull.opener)) || (await accessOf(text)) !== null) &&
    context.repo.threads.hasAcknowledged(text.id);

  const commands: PostedCommand[] = [];
  for (const text of await textsOf(conversation, reviewed)) {
    if (text.body.length > LONG_COMMENT && !(await accessOf(text))) continue;
    const { inReview, body } = text;
    const parsedCommands = readComment(body);
    const mustBeOwn =
      text.acknowledged && parsedCommands.some(({ command }) => KNOWN_BY_REACTION.includes(command.name));
    const comment = mustBeOwn ? { ...text, acknowledged: await hasOwnReaction(text) } : text;
    for (const parsed of parsedCommands) {
      const commenter = async (record: ThreadRecord = foldThread([])): Promise<Commenter | null> => {
        const role = await accessOf(comment);
        const known = role && (await identifyCommenter(conversation, comment, role, record));
        const isUnheard = !known || (comment.account.isBot && known.whyUnidentified !== null);
        return (
          (isUnheard && parsed.command.name === "decline" && decliningOpener(conversation, comment, record)) || known
        );
      };
      commands.push({
        ...{ line: parsed.line, comment, commenter },
        command: inReview ? commandInReview(parsed.command) : parsed.command,
        source: inReview ? sourceInReview(inReview.key, body, parsed) : `${sourcePrefixOf(comment)}${parsed.line}`,
      });
    }
  }
  return commands;
}

async function textsOf({ comments }: Conversation, reviewed: PullContext | null): Promise<PostedText[]> {
  // If the reviews cannot be read, the finding sources report it. The conversation's commands must still run.
  const [posted, inReviews] = await Promise.all([comments(), reviewed ? attempt(() => reviewTexts(reviewed)) : []]);
  return [...(inReviews instanceof Failure ? [] : inReviews), ...posted]
    .filter(({ body }) => mentionsTeamgate(body))
    .sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

/** The opener needs no access to decline, but only once there is a finding, and cannot fill the ledger that way. */
function decliningOpener(
  { pr }: Conversation,
  { account, createdAt }: PostedText,
  record: ThreadRecord,
): Commenter | null {
  const isAsked = record.findings.some(({ raised }) => Date.parse(raised.at) <= Date.parse(createdAt));
  if (!pr || !isSameAccount(account, pr.pull.opener) || !isAsked || record.outcomes.size >= MAX_ENTRIES_FOR_OPENER)
    return null;
  return { actor: { ...accountActor(account), trust: "verified" }, whyUnidentified: null };
}
