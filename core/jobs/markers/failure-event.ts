import { readReports } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { markerFor, raisingEvent } from "../../gates/red-marker/rules/raise-marker.js";
import { awaitsRetryOn, runToRetry } from "../../gates/red-marker/rules/retries.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import type { LedgerEvent } from "../../ledger/events.js";
import type { Ledger } from "../../ledger/ledger.js";
import { ownHeader } from "../../ledger/transact.js";
import { isObserved } from "../../verdict/observed.js";
import type { BranchEvidence } from "./branch-evidence.js";

/** How many later commits are searched for a pass that supersedes a failure reported late. */
const LATER_COMMITS = 30;

/** The event that raises a marker for a failure, or adds it to the open one. Null if it is known, or out of date. */
export async function failureEvent(
  context: RepoContext,
  ledger: Ledger,
  evidence: BranchEvidence,
): Promise<LedgerEvent | null> {
  const { sha, branch, suite } = evidence;
  const { policy, redact, repo } = context;
  const log = await ledger.markers();
  const source = `${evidence.source}:${branch}`;
  const url = evidence.url && redact(evidence.url) === evidence.url ? evidence.url : null;
  const cause = { branch, suite, reason: `${suite} failed`, url, on_default: branch === context.about.defaultBranch };
  const open = markerFor(cause, log);
  if (log.seen.includes(source) || (!awaitsRetryOn(open, sha) && (await passedLater(context, evidence)))) return null;

  const isBefore = async (known: string | null | undefined): Promise<boolean> =>
    known && known !== sha ? repo.history.contains(known, sha) : false;
  const latest = !(await isBefore(open?.commit));
  const first = !latest && (await isBefore(open?.first_commit ?? open?.commit));
  const header = ownHeader(context, sha, source);
  const jobs = evidence.jobs.map(redact);
  const mayRetry = context.isIntegration(branch) && !isObserved(policy, "red-marker");
  const run = mayRetry && runToRetry(evidence, open, policy.settings.policies["red-retries"]);
  return {
    ...raisingEvent(cause, log, header, latest),
    ...(Date.parse(evidence.at) > 0 && { failed_at: new Date(evidence.at).toISOString() }),
    ...(first && { first }),
    ...(jobs.length > 0 && { jobs }),
    ...(run && { retry: { run: run.id, attempt: run.attempt, commit: sha, since: header.at, jobs, url } }),
  };
}

async function passedLater(context: RepoContext, evidence: BranchEvidence): Promise<boolean> {
  const { sha, tip } = evidence;
  if (tip === sha) return false;
  const { history } = context.repo;
  for (const later of (await history.mainline(tip)).slice(0, LATER_COMMITS)) {
    if (later === sha) break;
    if (await passesOn(context, later, evidence)) return history.contains(later, sha);
  }
  return false;
}

export async function passesOn(
  context: RepoContext,
  commit: string,
  { suite, branch }: BranchEvidence,
): Promise<boolean> {
  return evidenceOf(await readReports(context, commit, [suite]), suite, branch)?.passed ?? false;
}
