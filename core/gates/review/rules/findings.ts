import { type Authors, authorsFor, isAuthor, isOtherLab } from "../../../context/rules/authors.js";
import { type FileHistory, type FileVersions, raisedOn } from "../../../context/rules/file-versions.js";
import type { PullFacts } from "../../../context/rules/recorded-change.js";
import type { Actor, Change, FindingInput } from "../../../ledger/events.js";
import type { FindingAct, FindingHistory, ThreadRecord } from "../../../ledger/thread-record.js";
import { isAmongSeats, isSameActor } from "../../../policy/actor.js";
import type { Redact } from "../../../policy/redact.js";
import type { Policies } from "../../../policy/settings.js";
import { deferralOf, type Floor, floorOf } from "./convergence-floor.js";
import { redactedInput } from "./finding-input.js";

export interface Finding extends FindingInput {
  id: string;
  finder: Actor;
  /** Who counts as an author for this finding. */
  authors: Authors;
  /** The commit it was raised on. */
  commit: string | null;
  /** Where it was inherited from, as `12:F1`. */
  origin: string | null;
  /** Where to read it, if it comes from a review on GitHub. */
  url: string | null;
  /** Who last tried to close it on GitHub without being allowed to, and what they did. */
  refusedClosure: { actor: Actor; reason: string } | null;
  closure: FindingAct | null;
  acceptance: FindingAct | null;
  decline: FindingAct | null;
  /** It was closed, but the closure is no longer valid, usually because of a later push. */
  reopenedByPush: boolean;
  /** Why the convergence floor defers it, as `teamgate findings --json` gives it. */
  deferred: string | null;
  /** When it was raised or last reopened. Null if the change is different now. */
  askedAt: string | null;
}

export function findingsOf(record: ThreadRecord, facts: PullFacts): { findings: Finding[]; floor: Floor } {
  const floor = floorOf(record, facts.authors, facts.policies["review-floor"]);
  return { findings: record.findings.map((history) => findingOf(history, facts, floor)), floor };
}

export const MAX_FINDINGS = 2000;

export function nextFindingNumber({ findings }: ThreadRecord): number {
  return Math.max(0, ...findings.map(({ raised }) => Number(raised.finding.slice(1)))) + 1;
}

export function blocks({ severity, closure, acceptance, deferred }: Finding): boolean {
  return severity === "blocking" && !closure && !acceptance && !deferred;
}

export function mayClose(actor: Actor, { finder, authors }: Pick<Finding, "finder" | "authors">): boolean {
  if (actor.owner) return true;
  // Any agent may be behind a shared account, an author included.
  if (actor.as === "account" || isAuthor(actor, authors)) return false;
  return isSameActor(actor, finder) || (actor.as === "seat" && isOtherLab(actor.lab, authors.labs));
}

/** The open findings that their finder closes, under `closures: lasting`, by finding nothing in the current change. */
export function closedByCleanReview(finder: Actor, findings: readonly Finding[]): Finding[] {
  return findings.filter(
    (finding) =>
      !finding.closure && !finding.askedAt && isSameActor(finder, finding.finder) && mayClose(finder, finding),
  );
}

export function mayAccept(actor: Actor, authors: Authors, policies: Policies): boolean {
  return actor.owner || (isAmongSeats(actor, policies["accept-with-finding"]) && !isAuthor(actor, authors));
}

/** Permissions are checked again here: whoever closed a finding can become an author without the diff changing. */
function findingOf({ raised, acts, refusedClosure }: FindingHistory, facts: PullFacts, floor: Floor): Finding {
  const { isCurrent, policies, fileHistory } = facts;
  const [finder, authors] = [raised.actor, authorsFor(raised, facts.authors)];
  const reopenedAt = acts.findLastIndex(({ type }) => type === "finding.reopened");
  const since = (type: FindingAct["type"]): FindingAct[] =>
    acts.slice(reopenedAt + 1).filter((act) => act.type === type);
  const isHere = ({ change }: { change: Change }): boolean => isCurrent(change, "whole");
  const closures = since("finding.closed");
  const holds = (act: FindingAct): boolean =>
    isHere(act) || (act === closures.at(-1) && fileHistory !== undefined && stillHolds(act, raised, fileHistory));
  const closure = closures.findLast((act) => holds(act) && mayClose(act.actor, { finder, authors })) ?? null;
  const asked = acts[reopenedAt] ?? raised;
  return {
    ...raised.claim,
    id: raised.finding,
    finder,
    authors,
    commit: raised.commit,
    origin: raised.origin ?? null,
    url: raised.url ?? null,
    refusedClosure: refusedClosure ?? null,
    closure,
    acceptance: since("finding.accepted").findLast(({ actor }) => mayAccept(actor, authors, policies)) ?? null,
    decline: since("finding.declined").findLast(isHere) ?? null,
    reopenedByPush: !closure && closures.length > 0,
    deferred: closure ? null : deferralOf(raised.claim, floor),
    askedAt: isHere(asked) ? asked.at : null,
  };
}

/** Redacts again for display, as a forbidden pattern may have been added since the finding was stored. */
export function redactedFinding(finding: Finding, redact: Redact): Finding {
  const redactedAct = (done: FindingAct | null): FindingAct | null => done && { ...done, reason: redact(done.reason) };
  const { closure, acceptance, decline } = finding;
  return {
    ...finding,
    ...redactedInput(finding, redact),
    closure: redactedAct(closure),
    acceptance: redactedAct(acceptance),
    decline: redactedAct(decline),
  };
}

/**
 * Whether a closure of an earlier change still holds under `closures: lasting`. It does until a push changes the
 * finding's file, or a file that changed between its raising and its closing. For a finding with no file, every file of
 * the change that it was closed on counts as its file.
 */
function stillHolds(closure: FindingAct, raised: FindingHistory["raised"], files: FileHistory): boolean {
  const [atRaising, atClosing] = [files.byHead.get(raisedOn(raised)), files.byHead.get(closure.change.head)];
  if (!atRaising || !atClosing) return false;
  const ownFiles = raised.claim.path === null ? atClosing.keys() : [raised.claim.path];
  const watched = [...ownFiles, ...pathsChanged(atRaising, atClosing)];
  return watched.every((path) => atClosing.get(path) === files.now.get(path));
}

function pathsChanged(before: FileVersions, after: FileVersions): string[] {
  return [...before.keys(), ...after.keys()].filter((path) => before.get(path) !== after.get(path));
}
