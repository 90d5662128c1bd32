import { attempt, isRetryable } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import type { Job } from "../../context/job.js";
import { awaitedChecks, readReports } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { moveMarkers } from "../../gates/red-marker/renamed-branch.js";
import { freezesByRuleset } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { markerFor, raisingEvent } from "../../gates/red-marker/rules/raise-marker.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import type { LedgerEvent } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import type { UnrecordedFailure } from "../../ports/unrecorded-failures.js";
import { type BranchEvidence, branchEvidence } from "./branch-evidence.js";
import { blockAtOnce } from "./update-rulesets.js";

/** How many later commits are searched for a pass that supersedes a failure reported late. */
const LATER_COMMITS = 30;

/** Raises and clears markers from the suite results on one commit. */
export async function readSuites(context: RepoContext, job: Extract<Job, { kind: "suites" }>): Promise<void> {
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  if (context.policyError) return;
  const { sha, name, branches: hints = [] } = job;
  const { policies } = context.policy.settings;
  const wantsSuite = (suite: string): boolean => !name || isSameName(suite, name);
  if (awaitedChecks(policies).some(wantsSuite)) context.enqueue({ kind: "head", sha });

  const wantsPasses = policies["red-clears"] === "on-green";
  const found = await branchEvidence(context, { sha, hints, wantsSuite, wantsPasses });
  const blocked = await blockNewFailures(context, found);
  const jobs: Job[] = blocked.length > 0 ? [{ kind: "rulesets" }] : [];
  const raised = new Set(blocked);
  const saved = await attempt(() =>
    transact(context.repo.ledger, async (ledger) => {
      if (found.length > 0 && (await moveMarkers(context, ledger)))
        jobs.push({ kind: "branch", branch: context.about.defaultBranch }, { kind: "tracking" });
      for (const evidence of found) {
        const event = await (evidence.passed ? clearingEvent : failureEvent)(context, ledger, evidence);
        if (!event) continue;
        await ledger.addMarkerEvent(event);
        if (event.type === "marker.raised") raised.add(evidence);
        if (event.type !== "marker.repeated") jobs.push({ kind: "branch", branch: evidence.branch });
        if (event.type !== "marker.raised") jobs.push({ kind: "tracking" });
        // A pass that arrived during this write found no marker to clear, so check the tip again.
        else if (wantsPasses) jobs.push({ kind: "suites", sha: evidence.tip, name: evidence.suite });
      }
    }),
  );
  if (saved instanceof Failure) await saveUnrecorded(context, [...raised], saved);
  else await clearUnrecorded(context, (red) => red.sha === sha && wantsSuite(red.suite));
  // Enqueue even after a failure: the write may have succeeded and only its response been lost.
  for (const next of jobs) context.enqueue(next);
  if (saved instanceof Failure) throw saved;
}

/** Under `red-freeze: ruleset`, switches the rulesets on ahead of the ledger's write. Returns the failures behind that. */
async function blockNewFailures(context: RepoContext, found: readonly BranchEvidence[]): Promise<BranchEvidence[]> {
  if (!context.rulesets || !freezesByRuleset(context.policy)) return [];
  const ledger = new Ledger(context.repo.ledger);
  const failures: BranchEvidence[] = [];
  for (const evidence of found.filter(({ passed }) => !passed)) {
    const event = await attempt(() => failureEvent(context, ledger, evidence));
    if (event instanceof Failure || event?.type === "marker.raised") failures.push(evidence);
  }
  await blockAtOnce(context, failures);
  return failures;
}

async function failureEvent(
  context: RepoContext,
  ledger: Ledger,
  evidence: BranchEvidence,
): Promise<LedgerEvent | null> {
  const { sha, branch, suite, url } = evidence;
  const log = await ledger.markers();
  const source = `${evidence.source}:${branch}`;
  if (log.seen.includes(source) || (await passedLater(context, evidence))) return null;
  const cause = {
    branch,
    suite,
    reason: `${suite} failed`,
    url: url && context.redact(url) === url ? url : null,
    on_default: branch === context.about.defaultBranch,
  };
  const known = markerFor(cause, log)?.commit;
  const latest = !known || known === sha || !(await context.repo.history.contains(known, sha));
  return raisingEvent(cause, log, ownHeader(context, sha, source), latest);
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

async function clearingEvent(
  context: RepoContext,
  ledger: Ledger,
  evidence: BranchEvidence,
): Promise<LedgerEvent | null> {
  const { sha, branch, suite, source } = evidence;
  const marker = markerFor({ branch, suite, reason: "" }, await ledger.markers());
  if (!marker?.commit || !(await context.repo.history.contains(sha, marker.commit))) return null;
  // The pass was read before the ledger, and the marker may be for a failure that has replaced it since.
  if (!(await passesOn(context, sha, evidence))) return null;
  const how = marker.commit === sha ? "flake" : "green";
  const reason = `${suite} passed on ${how === "flake" ? "the commit that had failed" : "a later commit"}`;
  return { ...ownHeader(context, sha, `${source}:${branch}`), type: "marker.cleared", marker: marker.id, how, reason };
}

async function passesOn(context: RepoContext, commit: string, { suite, branch }: BranchEvidence): Promise<boolean> {
  return evidenceOf(await readReports(context, commit, [suite]), suite, branch)?.passed ?? false;
}

/** Keeps the gate from passing on the branches whose markers could not be written. */
async function saveUnrecorded(
  context: RepoContext,
  failures: readonly Omit<UnrecordedFailure, "repair">[],
  cause: Failure,
): Promise<void> {
  const repair = cause.repair ?? "teamgate doctor looks for the cause";
  const all = [
    ...(await context.unrecordedReds()),
    ...failures.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair })),
  ];
  await context.backlog?.keep([
    ...new Map(all.map((failure) => [`${failure.sha} ${failure.branch} ${failure.suite}`, failure])).values(),
  ]);
}

/** Forgets the failures that are now in the ledger, or no longer matter. */
async function clearUnrecorded(
  context: RepoContext,
  isResolved: (failure: UnrecordedFailure) => boolean,
): Promise<void> {
  const known = await context.unrecordedReds();
  if (!known.some(isResolved)) return;
  await context.backlog?.keep(known.filter((failure) => !isResolved(failure)));
  for (const { branch } of known.filter(isResolved)) context.enqueue({ kind: "branch", branch });
}
