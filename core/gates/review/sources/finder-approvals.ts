import { isAfter } from "../../../base/times.js";
import type { PullContext } from "../../../context/pull-context.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { currentApprovals } from "../approvals.js";
import { closedByCleanReview, findingsOf } from "../rules/findings.js";
import type { SourceClosure, SourceEntry } from "./source.js";

/** Under `closures: lasting`, a person's approval of a later change closes the findings that they raised. */
export async function finderApprovals(pr: PullContext, record: ThreadRecord): Promise<SourceEntry[]> {
  if (pr.context.policyError || pr.context.policy.settings.policies.closures !== "lasting") return [];
  if (!record.findings.some(({ raised }) => raised.actor.as === "person")) return [];
  const approvals = (await currentApprovals(pr)).filter(({ isWhole }) => isWhole);
  if (approvals.length === 0) return [];

  const { findings } = findingsOf(record, await pr.facts(record));
  return approvals.flatMap(({ id, actor, at }): SourceClosure[] => {
    // A push can return to a change that was approved before the finding was raised.
    const earlier = record.findings.filter(({ raised, acts }) => {
      const asked = acts.findLast(({ type }) => type === "finding.reopened") ?? raised;
      return isAfter(at, asked.at);
    });
    const ids = new Set(earlier.map(({ raised }) => raised.finding));
    const of = closedByCleanReview(actor, findings).flatMap((finding) => (ids.has(finding.id) ? [finding.id] : []));
    const reason = "approved a later change";
    return of.length > 0 ? [{ kind: "closure", source: `approval:${id}`, actor, at, of, commit: null, reason }] : [];
  });
}
