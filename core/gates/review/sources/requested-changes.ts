import { LONGEST_LAG_MS, StaleRead } from "../../../base/stale-read.js";
import { isAfter } from "../../../base/times.js";
import type { PullContext } from "../../../context/pull-context.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { accountActor, isSameAccount } from "../../../policy/actor.js";
import { signatureLines } from "../../../policy/identity.js";
import type { Approval, Dismissal } from "../../../ports/pulls.js";
import { readBotActivity } from "../bot-reviews.js";
import { hasUnreadObjection } from "../rules/bot-findings.js";
import { mayClose } from "../rules/findings.js";
import { requestInput } from "../rules/review-prose.js";
import { actorOfButton, closerOfButton } from "./button-actor.js";
import type { SourceClosure, SourceEntry } from "./source.js";

const PREFIX = "changes-requested:";

/** GitHub's own "Request changes", and the approvals and dismissals that close one. */
export async function requestedChanges(pr: PullContext, record: ThreadRecord): Promise<SourceEntry[]> {
  // Inline comments can hold `/teamgate finding`, so the gate is undecided without them too.
  const [reviews] = [await pr.reviews(), await pr.inlineComments()];
  if (pr.pull.state === "merged") return [];
  const entries: SourceEntry[] = [];
  for (const [index, review] of reviews.entries())
    if (await isRequest(pr, record, review))
      entries.push(...(await requestEntries(pr, record, review, reviews.slice(index + 1))));
  return [...entries, ...(await closuresOfInherited(pr, record, reviews))];
}

async function isRequest(pr: PullContext, record: ThreadRecord, review: Approval): Promise<boolean> {
  if (record.outcomes.has(`${PREFIX}${review.id}`)) return true;
  // A dismissed review no longer says what it was. If its event does not either, assume that it was a request.
  return review.state === "DISMISSED"
    ? (await dismissalOf(pr, review))?.wasApproval !== true
    : review.state === "CHANGES_REQUESTED";
}

async function dismissalOf(pr: PullContext, review: Approval): Promise<Dismissal | null> {
  if (review.state !== "DISMISSED") return null;
  const found = (await pr.events()).dismissals.find(({ reviewId }) => reviewId === review.id);
  const since = Date.parse(pr.pull.updatedAt);
  if (!found && pr.context.now().getTime() < since + LONGEST_LAG_MS)
    throw new StaleRead("who dismissed a review", since);
  return found ?? null;
}

async function requestEntries(
  pr: PullContext,
  record: ThreadRecord,
  request: Approval,
  later: readonly Approval[],
): Promise<SourceEntry[]> {
  const source = `${PREFIX}${request.id}`;
  const byRequester = later.filter(({ account }) => isSameAccount(account, request.account));
  const closures = async (approval: Approval | undefined): Promise<SourceClosure[]> => [
    ...(await closureByApproval(pr, record, source, approval)),
    ...(await closureByDismissal(pr, record, source, request)),
  ];
  if (record.outcomes.has(source)) return closures(byRequester.findLast(({ state }) => state === "APPROVED"));

  const pressedBy = await actorOfButton(pr, record, request.account);
  if (!pressedBy) return [];
  if (pressedBy.as === "bot" && !hasUnreadObjection(await readBotActivity(pr), record, request.id)) return [];
  // Anyone with write access can edit a review, so its text names the finder only where the account does not.
  const actor =
    (pressedBy.as === "account" && (await actorOfButton(pr, record, request.account, request.body))) || pressedBy;

  // A request that was settled before it was first seen, as at an upgrade, is not raised. An approval settles it even
  // if a later push made GitHub dismiss that approval.
  let approval: Approval | undefined;
  for (const review of byRequester)
    if (review.state === "APPROVED" || (await dismissalOf(pr, review))?.wasApproval) approval = review;
  const attempts = await closures(approval);
  const authors = await pr.authors(record);
  if (attempts.some((closure) => mayClose(closure.actor, { finder: actor, authors }))) return [];

  const inline = (await pr.inlineComments()).filter(({ reviewId }) => reviewId === request.id);
  const input = requestInput(request.body, inline, pr.context);
  const { at, commit, url } = request;
  return [{ kind: "finding", source, actor, at, commit, input, url }, ...attempts];
}

async function closureByApproval(
  pr: PullContext,
  record: ThreadRecord,
  finding: string,
  approval: Approval | undefined,
): Promise<SourceClosure[]> {
  if (!approval?.commit) return [];
  const { id, account, body, at, commit } = approval;
  const source = `approval:${id}:${finding}`;
  const pressedBy = record.outcomes.has(source) ? null : await actorOfButton(pr, record, account);
  if (!pressedBy) return [];
  // A signed approval from a person's account is an agent's.
  const isAgents = pressedBy.as === "person" && signatureLines(body, pr.context.policy).length > 0;
  const actor = isAgents ? accountActor(account) : pressedBy;
  return [{ kind: "closure", source, actor, at, commit, of: [finding], reason: "approved" }];
}

async function closureByDismissal(
  pr: PullContext,
  record: ThreadRecord,
  finding: string,
  request: Approval,
): Promise<SourceClosure[]> {
  const source = `dismissal:${request.id}`;
  const dismissal = record.outcomes.has(source) ? null : await dismissalOf(pr, request);
  if (!dismissal) return [];
  const actor = await closerOfButton(pr, record, dismissal.account);
  const { at } = dismissal;
  return [{ kind: "closure", source, actor, at, commit: null, of: [finding], reason: "dismissed the review" }];
}

/** A request that came from an earlier pull request is closed by its reviewer's approval of this one. */
async function closuresOfInherited(
  pr: PullContext,
  record: ThreadRecord,
  reviews: readonly Approval[],
): Promise<SourceClosure[]> {
  const closures: SourceClosure[] = [];
  for (const { raised } of record.findings) {
    const { origin, url, actor, at, source } = raised;
    if (!origin || !url?.includes("#pullrequestreview-") || (actor.as !== "person" && actor.as !== "seat")) continue;
    const approval = reviews.findLast(
      (review) => review.state === "APPROVED" && isSameAccount(review.account, actor) && isAfter(review.at, at),
    );
    closures.push(...(await closureByApproval(pr, record, source, approval)));
  }
  return closures;
}
