import type { PullContext } from "../../../context/pull-context.js";
import { isAuthor, isOpenerShared } from "../../../context/rules/authors.js";
import type { Actor } from "../../../ledger/events.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { accountActor, isSameAccount } from "../../../policy/actor.js";
import { type Account, commenterOf, hasAccess } from "../../../policy/commenter.js";
import { botActor, isAccountOf } from "../../../policy/review-bots.js";

/**
 * Who pressed one of GitHub's buttons, or null for an account without access. A button carries no signature, so on an
 * account that agents share it is the account's doing, and closes nothing. `text` is what they wrote with it, if that
 * is to name them.
 */
export async function actorOfButton(
  pr: PullContext,
  record: ThreadRecord,
  account: Account,
  text: string = "",
): Promise<Actor | null> {
  const { policy, repo } = pr.context;
  const role = await repo.roleOf(account.login);
  const bot = policy.settings.reviewers.find((listed) => isAccountOf(listed, account));
  if (!hasAccess(account.login, role, policy.settings)) return bot ? botActor(bot) : null;
  const openedByAgent = isSameAccount(account, pr.pull.opener) && isOpenerShared(await pr.authors(record));
  return commenterOf({ account, role, text, openedByAgent }, policy).actor;
}

/**
 * Who dismissed a review or resolved a thread. An owner may close findings on their own work by command, but not by a
 * button that their agent can press too.
 */
export async function closerOfButton(pr: PullContext, record: ThreadRecord, account: Account): Promise<Actor> {
  const [presser, authors] = [await actorOfButton(pr, record, account), await pr.authors(record)];
  return presser && !isAuthor(presser, authors) && !authors.logins?.has(account.login)
    ? presser
    : accountActor(account);
}
