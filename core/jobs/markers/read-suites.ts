import { attempt, isRetryable } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import type { Job } from "../../context/job.js";
import { awaitedChecks } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { moveMarkers } from "../../gates/red-marker/renamed-branch.js";
import { freezesByRuleset } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { markerFor } from "../../gates/red-marker/rules/raise-marker.js";
import { awaitsRetryOn } from "../../gates/red-marker/rules/retries.js";
import type { LedgerEvent } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import type { UnrecordedFailure } from "../../ports/unrecorded-failures.js";
import { addFlake } from "../notices/flaky-jobs.js";
import { type BranchEvidence, branchEvidence } from "./branch-evidence.js";
import { failureEvent, passesOn } from "./failure-event.js";
import { blockAtOnce } from "./update-rulesets.js";

/** Raises and clears markers from the suite results on one commit. */
export async function readSuites(context: RepoContext, job: Extract<Job, { kind: "suites" }>): Promise<void> {
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  if (context.policyError) return;
  const { sha, name, branches: hints = [] } = job;
  const { policies, watch } = context.policy.settings;
  const wantsSuite = (suite: string): boolean => !name || isSameName(suite, name);
  if (awaitedChecks(policies).some(wantsSuite)) context.enqueue({ kind: "head", sha });

  if (watch.some(wantsSuite)) context.enqueue({ kind: "watch", sha });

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
        const before = markerFor({ ...evidence, reason: "" }, await ledger.markers());
        await ledger.addMarkerEvent(event);
        if (event.type === "marker.raised") raised.add(evidence);
        // A repeat changes no status, unless it ends the wait for a re-run.
        if (event.type !== "marker.repeated" || before?.retrying)
          jobs.push({ kind: "branch", branch: evidence.branch });
        if (event.type === "marker.raised" && policies["red-admits"] === "reverts") jobs.push({ kind: "reverts" });
        if (event.type === "marker.cleared" && event.how === "flake" && policies["red-retries"] > 0) {
          const { branch, suite } = evidence;
          await addFlake(context, ledger, sha, { branch, suite, jobs: before?.jobs ?? [], url: before?.url ?? null });
          jobs.push({ kind: "notify" });
        }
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
  // Any result on the commit may be the end of a run that has to finish before it can be re-run.
  if (policies["red-retries"] > 0 && (await saved.markers()).open.some((marker) => awaitsRetryOn(marker, sha)))
    context.enqueue({ kind: "retry" });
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

/** Keeps the gate from passing on the branches whose markers could not be written. */
async function saveUnrecorded(
  context: RepoContext,
  failures: readonly Omit<UnrecordedFailure, "repair">[],
  cause: Failure,
): Promise<void> {
  const repair = cause.repair ?? "run teamgate doctor to find the cause";
  const all = [
    ...(await context.listUnrecorded()),
    ...failures.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair })),
  ];
  await context.unrecordedFailures?.keep([
    ...new Map(all.map((failure) => [`${failure.sha} ${failure.branch} ${failure.suite}`, failure])).values(),
  ]);
}

/** Forgets the failures that are now in the ledger, or no longer matter. */
async function clearUnrecorded(
  context: RepoContext,
  isResolved: (failure: UnrecordedFailure) => boolean,
): Promise<void> {
  const known = await context.listUnrecorded();
  if (!known.some(isResolved)) return;
  await context.unrecordedFailures?.keep(known.filter((failure) => !isResolved(failure)));
  for (const { branch } of known.filter(isResolved)) context.enqueue({ kind: "branch", branch });
}
