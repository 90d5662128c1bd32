import { Refusal } from "../../../base/failure.js";
import { isAuthor } from "../../../context/rules/authors.js";
import type { PullFacts } from "../../../context/rules/recorded-change.js";
import type { Change, EventHeader, FindingInput, LedgerEvent } from "../../../ledger/events.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { isSameActor } from "../../../policy/actor.js";
import { closedByCleanReview, type Finding, findingsOf, mayAccept, mayClose } from "./findings.js";
import { foundAgainEvents, raisingEvents } from "./raise-findings.js";

export type ReviewCommand =
  | { name: "review"; sha: string; inputs: FindingInput[] }
  | { name: "finding"; claim: FindingInput }
  | { name: "close"; findings: string[] | "all"; sha: string | null; reason: string }
  | { name: "reopen" | "accept" | "decline"; findings: string[]; reason: string };

const ACT_TYPES = {
  close: "finding.closed",
  reopen: "finding.reopened",
  accept: "finding.accepted",
  decline: "finding.declined",
} as const;

export interface ReviewContext extends PullFacts {
  record: ThreadRecord;
  /** The current change. */
  change: Change;
  /** The change at the commit that the command names, or the current one. */
  named: Change;
  /** Where the findings were raised, as a refusal words it. */
  place: "on this pull request" | "in this round";
}

/** The ledger events for a review command. Throws `Refusal` if the command is not allowed. */
export function reviewEvents(command: ReviewCommand, header: EventHeader, reviewContext: ReviewContext): LedgerEvent[] {
  const { findings } = findingsOf(reviewContext.record, reviewContext);
  const { change } = reviewContext;
  if (command.name === "review") return eventsOfReview(command.inputs, findings, header, reviewContext);
  if (command.name === "finding") {
    const known = findings.filter(({ closure }) => !closure);
    const isLasting = reviewContext.policies.closures === "lasting";
    // Record a repeat, or the finder's bare `review` of this change would close what it has just reported again.
    const again = isLasting ? foundAgainEvents([command.claim], findings, header, change) : [];
    return [...raisingEvents([command.claim], known, header, reviewContext), ...again];
  }
  const ids = targetsOf(command, findings, header, reviewContext).map(({ id }) => id);
  return [{ ...header, type: ACT_TYPES[command.name], findings: ids, reason: command.reason, change }];
}

function eventsOfReview(
  inputs: readonly FindingInput[],
  all: readonly Finding[],
  header: EventHeader,
  reviewContext: ReviewContext,
): LedgerEvent[] {
  const { change, named } = reviewContext;
  const { actor } = header;
  const on = { ...header, commit: named.head };
  // If someone else closed a finding, reporting it again must not raise it anew. `/teamgate reopen` is for that.
  const known = all.filter(({ closure }) => !closure || !isSameActor(closure.actor, actor));
  const isCurrent = reviewContext.isCurrent(named, "reviewed");
  // Blocking findings on an earlier head are kept, so that a push during a review does not get rid of them.
  const kept = inputs.filter(({ severity }) => isCurrent || severity === "blocking");
  const found = [
    ...raisingEvents(kept, known, on, reviewContext),
    ...(isCurrent ? foundAgainEvents(inputs, all, on, change) : []),
    ...(inputs.length === 0 ? cleanReviewEvents(all, on, reviewContext) : []),
  ];
  // The next recorded review replaces a refused unsigned one. An author's own must not replace it.
  const isAwaited = reviewContext.record.refusedReviews.some((refused) => refused.actor.as === "account");
  if (isAwaited && !actor.owner && isAuthor(actor, reviewContext.authors)) return found;
  return [{ ...on, commit: (isCurrent ? named : change).head, type: "review.recorded", change: named }, ...found];
}

function cleanReviewEvents(all: readonly Finding[], header: EventHeader, reviewContext: ReviewContext): LedgerEvent[] {
  const { change, named, policies } = reviewContext;
  if (policies.closures !== "lasting" || !reviewContext.isCurrent(named, "whole")) return [];
  const findings = closedByCleanReview(header.actor, all).map(({ id }) => id);
  const reason = "found nothing in a later change";
  return findings.length > 0 ? [{ ...header, type: "finding.closed", findings, reason, change }] : [];
}

export function changedSince(head: string): Refusal {
  return new Refusal(
    `The change is different now from the commit that you named. Read it again, and name its head: ${head}`,
  );
}

type FindingCommand = Extract<ReviewCommand, { findings: unknown }>;

function targetsOf(
  command: FindingCommand,
  findings: readonly Finding[],
  { actor }: EventHeader,
  reviewContext: ReviewContext,
): Finding[] {
  if (!reviewContext.isCurrent(reviewContext.named, "whole")) throw changedSince(reviewContext.change.head);
  const isCloser = (finding: Finding): boolean => mayClose(actor, finding);
  const closersOf = (some: readonly Finding[]): string =>
    some.some(({ authors }) => isAuthor(actor, authors))
      ? `An author cannot ${command.name} a finding. Push a fix, or decline it so that an owner decides.`
      : `Only an owner, whoever raised it, or a seat from a lab that wrote none of the change can ${command.name} a finding. Ask one of them to.`;

  if (command.findings === "all") {
    const open = findings.filter(({ closure }) => !closure);
    if (open.length === 0) throw new Refusal("No finding is open, so there is nothing to close.");
    if (!open.some(isCloser)) throw new Refusal(closersOf(open));
    return open.filter(isCloser);
  }
  return command.findings.map((id) => {
    const finding = findings.find((known) => known.id === id);
    if (!finding)
      throw new Refusal(`There is no finding ${id} ${reviewContext.place}. Check its id in the list of findings.`);
    const refuse = (why: string): Refusal => new Refusal(`${id}: ${why}`);
    const asAcceptor = command.name === "accept" || (command.name === "reopen" && finding.acceptance !== null);
    if (asAcceptor) {
      if (!mayAccept(actor, finding.authors, reviewContext.policies))
        throw refuse(
          `Only an owner can ${command.name} it, or a seat that is listed under accept-with-finding and is not an author. Ask one of them to.`,
        );
    } else if (command.name === "decline") {
      // The only account that gets here without being a seat or a person is an opener who cannot be either.
      if (actor.as !== "account" && !isAuthor(actor, finding.authors)) throw refuse("Only an author can decline it.");
    } else if (!isCloser(finding)) throw refuse(closersOf([finding]));
    if (finding.closure && (command.name === "accept" || command.name === "decline"))
      throw refuse(`It is closed already, so there is nothing to ${command.name}.`);
    return finding;
  });
}
