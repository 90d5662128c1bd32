import type { PullContext } from "../../../context/pull-context.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { FINDER_APPROVALS } from "./finder-approvals.js";
import { REQUESTED_CHANGES } from "./requested-changes.js";
import { REVIEW_BOTS } from "./review-bots.js";
import type { FindingSource, SourceEntry } from "./source.js";

const SOURCES: readonly FindingSource[] = [REQUESTED_CHANGES, FINDER_APPROVALS, REVIEW_BOTS];

/** What the enabled sources have that is not in the ledger yet, oldest first. */
export async function readSources(pr: PullContext, record: ThreadRecord): Promise<SourceEntry[]> {
  const enabled = SOURCES.filter((source) => source.enabled(pr.context.policy));
  const entries = (await Promise.all(enabled.map((source) => source.read(pr, record)))).flat();
  const fresh = entries.filter(({ source }) => !record.outcomes.has(source));
  // GitHub counts in whole seconds. Within one, a finding must come before its closure.
  const rank = ({ kind }: SourceEntry): number => (kind === "finding" ? 0 : 1);
  return [...new Map(fresh.map((entry) => [entry.source, entry])).values()].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at) || rank(a) - rank(b),
  );
}
