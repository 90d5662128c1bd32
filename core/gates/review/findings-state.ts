import { isTagged } from "../../base/comment-tag.js";
import type { PullContext } from "../../context/pull-context.js";
import { type Authors, isAuthor, isOpenerShared } from "../../context/rules/authors.js";
import type { FindingAct, ThreadRecord } from "../../ledger/thread-record.js";
import { commenterOf } from "../../policy/commenter.js";
import type { Redact } from "../../policy/redact.js";
import { millisecondsOf } from "../../policy/settings.js";
import { redactedInput } from "./rules/finding-input.js";
import { blocks, type Finding, findingsOf } from "./rules/findings.js";
import type { FindingsState } from "./rules/review-state.js";
import { revisionOf } from "./rules/revision.js";

export async function findingsStateOf(pr: PullContext, record: ThreadRecord): Promise<FindingsState> {
  const { context, pull } = pr;
  const standing = await pr.standing(record);
  const { authors, policies } = standing;
  const { findings, floor } = findingsOf(record, standing);
  const revision =
    pull.state === "open" && findings.some(blocks)
      ? revisionOf(findings, {
          now: context.now(),
          stallAfterMs: millisecondsOf(policies["stall-after"]),
          authorSpokeAt: await authorSpokeAt(pr, authors),
        })
      : null;
  return { authors, findings: findings.map((finding) => redacted(finding, context.redact)), floor, revision };
}

/** A pattern may be newer than the record. */
function redacted(finding: Finding, redact: Redact): Finding {
  const act = (done: FindingAct | null): FindingAct | null => done && { ...done, reason: redact(done.reason) };
  const { closure, acceptance, decline } = finding;
  return {
    ...finding,
    ...redactedInput(finding, redact),
    closure: act(closure),
    acceptance: act(acceptance),
    decline: act(decline),
  };
}

/** This only chooses between two ways of blocking, so no call is spent on an account's role. */
async function authorSpokeAt({ context, pull, comments }: PullContext, authors: Authors): Promise<string | null> {
  const spoken = (await comments()).findLast((comment) => {
    if (isTagged(comment.body)) return false;
    const { account, body: text } = comment;
    const isOpener = account.login === pull.opener.login;
    const openedForSeat = isOpener && isOpenerShared(authors);
    const { actor } = commenterOf({ account, role: "write", text, openedForSeat }, context.policy);
    return isAuthor(actor, authors) || (actor.as === "account" && isOpener);
  });
  return spoken?.createdAt ?? null;
}
