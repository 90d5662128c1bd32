import type {
  CommandRefused,
  FindingAccepted,
  FindingClosed,
  FindingDeclined,
  FindingKept,
  FindingRaised,
  FindingReopened,
  PullSigned,
  ReviewRecorded,
} from "../../schema/generated/ledger-event.js";
import { isSameAccount, isSameActor } from "../policy/actor.js";
import type { LedgerEvent } from "./events.js";

export type FindingAct = FindingClosed | FindingReopened | FindingAccepted | FindingDeclined;

export interface FindingHistory {
  raised: FindingRaised;
  /**
   * What was done to the finding, oldest first. Whether each still applies depends on the current change
   * and its authors.
   */
  acts: FindingAct[];
  /** The latest attempt to close it with one of GitHub's buttons, by someone who may not. */
  refusedClosure?: FindingKept;
}

/** Everything recorded on one pull request or issue. */
export interface ThreadRecord {
  findings: FindingHistory[];
  reviews: ReviewRecorded[];
  /** What `/teamgate sign` recorded. */
  signings: PullSigned[];
  /** Refused reviews that were neither resent nor waived since. */
  refusedReviews: CommandRefused[];
  /** For each `source` already handled: why it was refused, or null if it was accepted. */
  outcomes: Map<string, string | null>;
}

export function foldThread(events: readonly LedgerEvent[]): ThreadRecord {
  const findings = new Map<string, FindingHistory>();
  const record: ThreadRecord = { findings: [], reviews: [], signings: [], refusedReviews: [], outcomes: new Map() };
  for (const event of events) {
    record.outcomes.set(event.source, event.type === "command.refused" ? event.why : null);
    if ("findings" in event) for (const id of event.findings) findings.get(id)?.acts.push(event);
    switch (event.type) {
      case "finding.raised":
        findings.set(event.finding, { raised: event, acts: [] });
        break;
      case "finding.kept": {
        const history = findings.get(event.finding);
        if (history) history.refusedClosure = event;
        break;
      }
      case "command.refused":
        if (event.holds_review) record.refusedReviews.push(event);
        break;
      case "review.recorded":
        record.reviews.push(event);
        record.refusedReviews = record.refusedReviews.filter((refused) => !replaces(event, refused));
        break;
      case "pull.signed":
        record.signings.push(event);
        break;
      case "waiver.granted":
        if (event.gate === "review") record.refusedReviews = [];
        break;
    }
  }
  return { ...record, findings: [...findings.values()] };
}

/**
 * A review replaces its reviewer's refused ones. One that named no seat or person cannot be resent by the same
 * reviewer, so the next from that account replaces it, or any seat's or person's review of the head.
 */
function replaces({ actor, commit, change }: ReviewRecorded, refused: CommandRefused): boolean {
  if (refused.actor.as !== "account") return isSameActor(refused.actor, actor);
  return isSameAccount(refused.actor, actor) || (["seat", "person"].includes(actor.as) && commit === change.head);
}
