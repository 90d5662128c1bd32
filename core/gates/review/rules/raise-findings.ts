import { Refusal } from "../../../base/failure.js";
import { type Authors, recordedAuthors } from "../../../context/rules/authors.js";
import type { Actor, Change, EventHeader, FindingInput, LedgerEvent } from "../../../ledger/events.js";
import { isSameActor } from "../../../policy/actor.js";
import { blocks, type Finding } from "./findings.js";

const MAX_FINDINGS = 2000;

export function nextFindingNumber(ids: readonly string[]): number {
  return Math.max(0, ...ids.map((id) => Number(id.slice(1)))) + 1;
}

/** Raises the claims that are new. A finder who repeats one of `known` adds nothing, so a re-run makes no copies. */
export function raisingEvents(
  inputs: readonly FindingInput[],
  { all, known, authors }: { all: readonly Finding[]; known: readonly Finding[]; authors: Authors },
  header: EventHeader,
  change: Change,
): LedgerEvent[] {
  const knownKeys = new Set(foundBy(header.actor, known).map(keyOf));
  const fresh = [...new Map(inputs.map((claim) => [keyOf(claim), claim]))].filter(([key]) => !knownKeys.has(key));
  if (all.length + fresh.length > MAX_FINDINGS)
    throw new Refusal(`a pull request can have at most ${MAX_FINDINGS} findings`);
  const first = nextFindingNumber(all.map(({ id }) => id));
  return fresh.map(([, claim], index) => ({
    ...header,
    type: "finding.raised",
    finding: `F${first + index}`,
    claim,
    change,
    ...recordedAuthors(authors),
  }));
}

/** A finding that its finder still finds after a push goes back to the author, whose time starts again. */
export function foundAgainEvents(
  inputs: readonly FindingInput[],
  findings: readonly Finding[],
  header: EventHeader,
  change: Change,
): LedgerEvent[] {
  const repeated = new Set(inputs.map(keyOf));
  const ids = foundBy(header.actor, findings)
    .filter((finding) => blocks(finding) && !finding.askedAt && !finding.decline && repeated.has(keyOf(finding)))
    .map(({ id }) => id);
  return ids.length > 0 ? [{ ...header, type: "finding.reopened", findings: ids, reason: "found again", change }] : [];
}

function foundBy(actor: Actor, findings: readonly Finding[]): Finding[] {
  return findings.filter(({ finder }) => isSameActor(finder, actor));
}

function keyOf({ severity, title, body, path, line, direction, baseline }: FindingInput): string {
  return JSON.stringify([severity, title, body, path, line, direction, baseline]);
}
