import type { ActRecord, FindingRecord, Party } from "../../schema/generated/reports/findings.js";
import { blocks, type Finding } from "../gates/review/rules/findings.js";
import type { Actor } from "../ledger/events.js";
import type { FindingAct } from "../ledger/thread-record.js";

/** A finding as it appears in JSON reports. */
export function findingRecord(pull: number, finding: Finding): FindingRecord {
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
