import type { ActRecord, FindingRecord, FindingsReport, Party } from "../../schema/generated/reports/findings.js";
import type { RepoContext } from "../context/repo-context.js";
import { requirePull } from "../context/require-pull.js";
import { blocks, type Finding } from "../gates/review/rules/findings.js";
import type { Actor } from "../ledger/events.js";
import type { FindingAct } from "../ledger/thread-record.js";
import { findingsOnPull, findingsOnPulls, type PullFindings } from "./findings.js";

const SCHEMA = { name: "teamgate.findings", version: 1 } as const;

/** The findings of one pull request, or else of the newest `limit`. `context` must be read-only. */
export async function queryFindings(
  context: RepoContext,
  number: number | undefined,
  limit: number,
): Promise<{ pulls: PullFindings[]; report: FindingsReport }> {
  const { pulls, more } =
    number === undefined
      ? await findingsOnPulls(context, limit)
      : { pulls: [await findingsOnPull(context, await requirePull(context.repo, number))], more: false };
  const report: FindingsReport = {
    schema: SCHEMA,
    repository: context.repo.name,
    findings: pulls.flatMap(({ pull, findings }) => findings.map((finding) => findingRecord(pull.number, finding))),
    pulls: pulls.map(({ pull: { number, state, head }, floor, revision, owed }) => ({
      ...{ number, state, head: head.sha, rounds: floor.rounds, critical_floor: floor.critical },
      ...{ revision: revision?.kind ?? null, owed },
    })),
    more,
  };
  return { pulls, report };
}

export function roundFindingsReport(number: number, findings: readonly Finding[]): FindingsReport {
  const round = { number, findings: findings.map((finding) => findingRecord(number, finding)) };
  return { schema: SCHEMA, repository: "", findings: [], pulls: [], more: false, round };
}

function findingRecord(pull: number, finding: Finding): FindingRecord {
  const { id, commit, finder, severity, title, body, path, line, direction, baseline, closure, origin } = finding;
  const [from, formerId] = origin?.split(":") ?? [];
  return {
    id,
    work_id: pull,
    effect_id: commit,
    finder: partyOf(finder),
    severity,
    status: closure ? "closed" : "open",
    closed_by: closure && partyOf(closure.actor),
    closed_on_state: closure?.change.head ?? null,
    reason: closure?.reason ?? null,
    ...{ title, body, path, line, direction, baseline },
    blocks: blocks(finding),
    deferred: finding.deferred,
    accepted: actOf(finding.acceptance),
    declined: actOf(finding.decline),
    inherited_from: from && formerId ? { work_id: Number(from), id: formerId } : null,
  };
}

function partyOf({ login, as, seats, lab, owner, trust }: Actor): Party {
  return { login, seat: as === "seat" ? seats.join(" or ") : null, lab, owner, trust };
}

function actOf(act: FindingAct | null): ActRecord | null {
  return act && { by: partyOf(act.actor), at: act.at, reason: act.reason };
}
