import { Refusal } from "../../../base/failure.js";
import { uniqueBy } from "../../../base/lists.js";
import { recordedAuthors } from "../../../context/rules/authors.js";
import type { Actor, Change, EventHeader, FindingInput, LedgerEvent } from "../../../ledger/events.js";
import { isSameActor } from "../../../policy/actor.js";
import { WITHHELD } from "../../../policy/redact.js";
import type { ReviewContext } from "./command-events.js";
import { blocks, type Finding, MAX_FINDINGS, nextFindingNumber } from "./findings.js";

/** Raises the new findings. Those in `known` from the same finder are skipped, so a re-run adds no duplicates. */
export function raisingEvents(
  inputs: readonly FindingInput[],
  known: readonly Finding[],
  header: EventHeader,
  { record, authors, change }: ReviewContext,
): LedgerEvent[] {
  const knownKeys = new Set(foundBy(header.actor, known).map(keyOf));
  const fresh = uniqueBy(inputs, keyOf).filter((input) => !knownKeys.has(keyOf(input)));
  if (record.findings.length + fresh.length > MAX_FINDINGS)
    throw new Refusal(`A pull request can have at most ${MAX_FINDINGS} findings. Send fewer.`);
  const first = nextFindingNumber(record);
  return fresh.map((input, index) => ({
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
