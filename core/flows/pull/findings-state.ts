import { isTagged } from "../../commands/read-comment.js";
import type { FindingAct, ThreadRecord } from "../../ledger/thread-record.js";
import { type Authors, isAuthor, isOpenerShared } from "../../review/authors.js";
import { redactedInput } from "../../review/claims.js";
import { blocks, type Finding, findingsOf } from "../../review/findings.js";
import type { FindingsState } from "../../review/review-state.js";
import { revisionOf } from "../../review/revision.js";
import type { Redact } from "../../signatures/redact.js";
import { millisecondsOf } from "../../team/settings.js";
import { commenterOf } from "../../team/speaker.js";
import type { PullContext } from "./pull-case.js";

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
