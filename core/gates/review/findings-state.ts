import { isTagged } from "../../base/comment-tag.js";
import type { PullContext } from "../../context/pull-context.js";
import { type Authors, isAuthor, isOpenerShared } from "../../context/rules/authors.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { isSameAccount } from "../../policy/actor.js";
import { commenterOf, hasAccess } from "../../policy/commenter.js";
import { writersOfText } from "../../policy/identity.js";
import { millisecondsOf } from "../../policy/settings.js";
import { revisionOf } from "./rules/author-response.js";
import { blocks, findingsOf, redactedFinding } from "./rules/findings.js";
import type { FindingsState } from "./rules/review-state.js";

export async function findingsStateOf(pr: PullContext, record: ThreadRecord): Promise<FindingsState> {
  const { context, pull } = pr;
  const facts = await pr.facts(record);
  const { authors, policies } = facts;
  const { findings, floor } = findingsOf(record, facts);
  const revision =
    pull.state === "open" && findings.some(blocks)
      ? revisionOf(findings, {
          now: context.now(),
          stallAfterMs: (await hasDeadline(pr, record)) ? millisecondsOf(policies["stall-after"]) : null,
          authorCommentedAt: await authorCommentedAt(pr, authors),
        })
      : null;
  return { authors, findings: findings.map((finding) => redactedFinding(finding, context.redact)), floor, revision };
}

/** A contributor from outside answers in their own time, unless one of the team's seats signed the work. */
async function hasDeadline(pr: PullContext, { signings }: ThreadRecord): Promise<boolean> {
  const { policy, repo } = pr.context;
  const { body, opener } = pr.pull;
  const texts = [body, ...(await pr.comparison()).commits.map(({ message }) => message)];
  const isSigned =
    signings.some(({ actor }) => actor.as === "seat") ||
    texts.some((text) => writersOfText(text, policy).some(({ seats }) => seats.length > 0));
  return isSigned || hasAccess(opener.login, await repo.roleOf(opener.login), policy.settings);
}

/** When an author last commented. The gate blocks either way, so no API call is spent on the account's role. */
async function authorCommentedAt({ context, pull, comments }: PullContext, authors: Authors): Promise<string | null> {
  const latest = (await comments()).findLast((comment) => {
    if (isTagged(comment.body)) return false;
    const { account, body: text } = comment;
    const isOpener = isSameAccount(account, pull.opener);
    const openedByAgent = isOpener && isOpenerShared(authors);
    const { actor } = commenterOf({ account, role: "write", text, openedByAgent }, context.policy);
    return isAuthor(actor, authors) || (actor.as === "account" && isOpener);
  });
  return latest?.createdAt ?? null;
}
