import { Failure } from "../../../base/failure.js";
import { uniqueBy } from "../../../base/lists.js";
import { clipped } from "../../../base/strings.js";
import { compareTimes } from "../../../base/times.js";
import type { PullContext } from "../../../context/pull-context.js";
import { recordedAuthors } from "../../../context/rules/authors.js";
import { type EventHeader, FORMAT, type LedgerEvent } from "../../../ledger/events.js";
import type { Ledger } from "../../../ledger/ledger.js";
import { threadPath } from "../../../ledger/paths.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { strictRedactor } from "../../../policy/redact.js";
import { publishable } from "../rules/finding-input.js";
import { findingsOf, MAX_FINDINGS, mayClose, nextFindingNumber } from "../rules/findings.js";
import { finderApprovals } from "./finder-approvals.js";
import { requestedChanges } from "./requested-changes.js";
import { reviewBots } from "./review-bots.js";
import type { FindingSource, SourceClosure, SourceEntry, SourceFinding } from "./source.js";

const SOURCES: readonly FindingSource[] = [requestedChanges, finderApprovals, reviewBots];

/** What the sources have that is not in the ledger yet, oldest first. */
export async function readSources(pr: PullContext, record: ThreadRecord): Promise<SourceEntry[]> {
  const entries = (await Promise.all(SOURCES.map((read) => read(pr, record)))).flat();
  const fresh = entries.filter(({ source }) => !record.outcomes.has(source));
  // GitHub counts in whole seconds. Within one, a finding must come before its closure.
  const rank = ({ kind }: SourceEntry): number => (kind === "finding" ? 0 : 1);
  return uniqueBy(fresh, ({ source }) => source).sort((a, b) => compareTimes(a.at, b.at) || rank(a) - rank(b));
}

/** Adds an entry's events to the ledger, and returns whether it had any. */
export async function recordEntry(entry: SourceEntry, pr: PullContext, ledger: Ledger): Promise<boolean> {
  const events = await eventsOf(entry, pr, await ledger.thread(pr.pull.number));
  await ledger.add(threadPath(pr.pull.number), ...events);
  return events.length > 0;
}

async function eventsOf(entry: SourceEntry, pr: PullContext, record: ThreadRecord): Promise<LedgerEvent[]> {
  if (entry.kind === "finding") return findingEvents(entry, pr, record);
  if (entry.kind === "closure") return closureEvents(entry, pr, record);
  const change = await pr.changeIfAny(entry.commit);
  return change ? [{ ...headerOf(entry, pr), type: "review.recorded", change }] : [];
}

function headerOf({ at, actor, commit, source }: SourceEntry, { pull }: PullContext): EventHeader {
  return { v: FORMAT, at, actor, commit: commit ?? pull.head.sha, source };
}

async function findingEvents(entry: SourceFinding, pr: PullContext, record: ThreadRecord): Promise<LedgerEvent[]> {
  if (record.findings.length >= MAX_FINDINGS)
    throw new Failure("ledger", `a pull request can have at most ${MAX_FINDINGS} findings`);
  return [
    {
      ...headerOf(entry, pr),
      type: "finding.raised",
      finding: `F${nextFindingNumber(record)}`,
      claim: publishable(entry.input, strictRedactor(pr.context.policy.patterns)),
      change: await pr.changeAt(pr.pull.head.sha),
      url: entry.url,
      ...recordedAuthors(await pr.authors(record)),
    },
  ];
}

async function closureEvents(entry: SourceClosure, pr: PullContext, record: ThreadRecord): Promise<LedgerEvent[]> {
  const ids = new Set(
    record.findings
      .filter(({ raised }) => entry.of.includes(raised.source) || entry.of.includes(raised.finding))
      .map(({ raised }) => raised.finding),
  );
  const change = ids.size > 0 ? await pr.changeIfAny(entry.commit ?? pr.pull.head.sha) : null;
  if (!change) return [];

  const header = headerOf(entry, pr);
  const reason = clipped(pr.context.redact(entry.reason), 1000);
  const targets = findingsOf(record, await pr.facts(record)).findings.filter(({ id }) => ids.has(id));
  const closed = targets.filter((finding) => mayClose(entry.actor, finding)).map(({ id }) => id);
  // Record a refusal too, or it could become a closure once its actor has rewritten the commits that name them.
  const refusals = targets
    .filter((finding) => !mayClose(entry.actor, finding))
    .map(({ id }): LedgerEvent => ({ ...header, type: "finding.kept", finding: id, reason }));
  if (closed.length === 0) return refusals;
  return [...refusals, { ...header, type: "finding.closed", findings: closed, reason, change }];
}
