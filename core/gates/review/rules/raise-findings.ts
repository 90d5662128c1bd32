import { Refusal } from "../../../base/failure.js";
import { type Authors, recordedAuthors } from "../../../context/rules/authors.js";
import type { Actor, Change, EventHeader, FindingInput, LedgerEvent } from "../../../ledger/events.js";
import { isSameActor } from "../../../policy/actor.js";
import { WITHHELD } from "../../../policy/redact.js";
import { blocks, type Finding } from "./findings.js";

export const MAX_FINDINGS = 2000;

export function nextFindingNumber(ids: readonly string[]): number {
  return Math.max(0, ...ids.map((id) => Number(id.slice(1)))) + 1;
}

/** Raises the new findings. Those in `known` from the same finder are skipped, so a re-run adds no duplicates. */
export function raisingEvents(
  inputs: readonly FindingInput[],
  { all, known, authors }: { all: readonly Finding[]; known: readonly Finding[]; authors: Authors },
  header: EventHeader,
  change: Change,
): LedgerEvent[] {
  const knownKeys = new Set(foundBy(header.actor, known).map(keyOf));
  const fresh = [...new Map(inputs.map((input) => [keyOf(input), input]))].filter(([key]) => !knownKeys.has(key));
  if (all.length + fresh.length > MAX_FINDINGS)
    throw new Refusal(`A pull request can have at most ${MAX_FINDINGS} findings. Send fewer.`);
  const first = nextFindingNumber(all.map(({ id }) => id));
  return fresh.map(([, input], index) => ({
    ...header,
    type: "finding.raised",
    finding: `F${first + index}`,
    claim: input,
    change,
    ...recordedAuthors(authors),
  }));
}

/** If a finder reports a finding again after a push, it is reopened and the author's time to respond restarts. */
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

/** Equal for two reports of one finding. A finding with withheld text equals no other, as that text may differ. */
function keyOf({ severity, title, body, path, line, direction, baseline }: FindingInput): string | symbol {
  if (title.includes(WITHHELD) || body?.includes(WITHHELD)) return Symbol();
  return JSON.stringify([severity, title, body, path, line, direction, baseline]);
}
