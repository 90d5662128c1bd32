import type { RepoContext } from "../../context/repo-context.js";
import { passesOn } from "../../gates/red-marker/read-evidence.js";
import { allowedLink } from "../../gates/red-marker/report.js";
import { awaitsRetryOn, markerFor, raisingEvent, runToRetry } from "../../gates/red-marker/rules/markers.js";
import { markerSourceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import type { LedgerEvent } from "../../ledger/events.js";
import type { Ledger } from "../../ledger/ledger.js";
import { ownHeader } from "../../ledger/transact.js";
import { isObserved } from "../../verdict/observed.js";
import type { BranchEvidence } from "./branch-evidence.js";

/** How many commits are searched for a pass that supersedes a failure on a commit off the first-parent line. */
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
  const source = markerSourceOf(evidence);
  const url = allowedLink(evidence.url, redact);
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

async function passedLater(context: RepoContext, { sha, tip, branch, suite }: BranchEvidence): Promise<boolean> {
  if (tip === sha) return false;
  const { history } = context.repo;
  const line = await history.mainline(tip);
  for (const later of line.slice(0, line.includes(sha) ? line.indexOf(sha) : LATER_COMMITS))
    if (await passesOn(context, branch, later, suite)) return history.contains(later, sha);
  return false;
}

/** The event that clears the suite's marker for a pass, if the pass is newer than the failure. */
export async function clearingEvent(
  context: RepoContext,
  ledger: Ledger,
  evidence: BranchEvidence,
): Promise<LedgerEvent | null> {
  const { sha, branch, suite } = evidence;
  const marker = markerFor(evidence, await ledger.markers());
  if (!marker?.commit || !(await context.repo.history.contains(sha, marker.commit))) return null;
  // The pass was read before the ledger, and the marker may be for a failure that has replaced it since.
  if (!(await passesOn(context, branch, sha, suite))) return null;
  const how = marker.commit === sha ? "flake" : "green";
  const reason = `${suite} passed on ${how === "flake" ? "the commit that had failed" : "a later commit"}`;
  const header = ownHeader(context, sha, markerSourceOf(evidence));
  return { ...header, type: "marker.cleared", marker: marker.id, how, reason };
}
