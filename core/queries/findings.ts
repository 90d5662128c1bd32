import type { ActRecord, FindingRecord, FindingsReport, Party } from "../../schema/generated/reports/findings.js";
import { inParallel } from "../base/in-parallel.js";
import { applyCommands } from "../commands/apply-commands.js";
import { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import { requirePull } from "../context/require-pull.js";
import { findingsStateOf } from "../gates/review/findings-state.js";
import { coverageOn } from "../gates/review/gate.js";
import { blocks, type Finding } from "../gates/review/rules/findings.js";
import type { FindingsState } from "../gates/review/rules/review-state.js";
import type { Actor } from "../ledger/events.js";
import { Ledger } from "../ledger/ledger.js";
import { threadOf } from "../ledger/paths.js";
import type { FindingAct } from "../ledger/thread-record.js";
import type { Pull } from "../ports/pulls.js";

export interface PullFindings extends FindingsState {
  pull: Pull;
  /** Paths that still need a review after the merge. */
  owed: string[];
}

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

/** The findings of a pull request in any state, counting commands not yet run. */
async function findingsOnPull(context: RepoContext, pull: Pull): Promise<PullFindings> {
  const pr = new PullContext(context, pull);
  const { ledger, failure } = await applyCommands(pr);
  if (failure) throw failure;
  const record = await ledger.thread(pull.number);
  const owed = hasReviewLine(context) && pull.state !== "closed" ? (await coverageOn(pr, record)).owed : [];
  return { pull, ...(await findingsStateOf(pr, record)), owed };
}

/** Reads the newest `limit` candidates, and returns those that have findings or still need a review. */
async function findingsOnPulls(context: RepoContext, limit: number): Promise<{ pulls: PullFindings[]; more: boolean }> {
  const { repo } = context;
  const ledger = new Ledger(repo.ledger);
  const commit = await ledger.commit();
  const recorded = (commit ? await repo.ledger.listAll(commit) : []).flatMap((path) => threadOf(path) ?? []);
  // A pull request merged without review has no ledger file.
  const merged = hasReviewLine(context) ? (await repo.pulls.lastMerged(limit + 1)).map(({ number }) => number) : [];
  const numbers = [...new Set([...recorded, ...merged])].sort((a, b) => b - a);

  const found = await inParallel(numbers.slice(0, limit), async (number) => {
    const isWorthReading = hasReviewLine(context) || (await ledger.thread(number)).findings.length > 0;
    const pull = isWorthReading ? await repo.pulls.get(number) : null;
    return pull && pull.state !== "closed" ? [await findingsOnPull(context, pull)] : [];
  });
  const pulls = found.flat().filter(({ findings, owed }) => findings.length + owed.length > 0);
  return { pulls, more: numbers.length > limit };
}

function hasReviewLine({ policy }: RepoContext): boolean {
  return (policy.settings.policies["review-line"].after ?? []).length > 0;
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
