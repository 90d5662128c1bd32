import { attempt, Failure } from "../../base/failure.js";
import { uniqueBy } from "../../base/lists.js";
import type { Job, JobOf } from "../../context/job.js";
import { awaitedChecks } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { moveMarkers } from "../../gates/red-marker/renamed-branch.js";
import { freezesByRuleset, type SuiteFailure } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { awaitsRetryOn, markerFor } from "../../gates/red-marker/rules/markers.js";
import type { LedgerEvent } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { transact } from "../../ledger/transact.js";
import { addFlake } from "../notices/suite-issues.js";
import { type BranchEvidence, branchEvidence, isAboutSuite } from "./branch-evidence.js";
import { clearingEvent, failureEvent } from "./suite-events.js";
import { blockAtOnce } from "./update-rulesets.js";

/** Raises and clears markers from the suite results on one commit. */
export async function readSuites(context: RepoContext, job: JobOf<"suites">): Promise<void> {
  const { sha } = job;
  const { policies, watch } = context.policy.settings;
  const wantsSuite = (suite: string): boolean => isAboutSuite(job, suite);
  if (awaitedChecks(policies).some(wantsSuite)) context.enqueue({ kind: "head", sha });
  if (watch.some(wantsSuite)) context.enqueue({ kind: "watch", sha });

  const found = await branchEvidence(context, job);
  const raised = new Set(await blockNewFailures(context, found));
  const jobs: Job[] = raised.size > 0 ? [{ kind: "rulesets" }] : [];
  const saved = await attempt(() =>
    transact(context.repo.ledger, async (ledger) => {
      if (found.length > 0 && (await moveMarkers(context, ledger)))
        jobs.push({ kind: "branch", branch: context.about.defaultBranch }, { kind: "tracking" });
      for (const evidence of found) {
        const event = await (evidence.passed ? clearingEvent : failureEvent)(context, ledger, evidence);
        if (event) jobs.push(...(await addEvent(context, ledger, event, evidence)));
        if (event?.type === "marker.raised") raised.add(evidence);
      }
    }),
  );
  if (saved instanceof Failure) await saveUnrecorded(context, [...raised], saved);
  else await clearUnrecorded(context, (failure) => failure.sha === sha && wantsSuite(failure.suite));
  // Enqueue even after a failure: the write may have succeeded and only its response been lost.
  for (const next of jobs) context.enqueue(next);
  if (saved instanceof Failure) throw saved;
  // Any result on the commit may be the end of a run that has to finish before it can be re-run.
  if (policies["red-retries"] > 0 && (await saved.markers()).open.some((marker) => awaitsRetryOn(marker, sha)))
    context.enqueue({ kind: "retry" });
}

/** Returns the jobs that must follow once the event is saved. */
async function addEvent(
  context: RepoContext,
  ledger: Ledger,
  event: LedgerEvent,
  evidence: BranchEvidence,
): Promise<Job[]> {
  const { sha, tip, branch, suite } = evidence;
  const { policies } = context.policy.settings;
  const before = markerFor(evidence, await ledger.markers());
  await ledger.addMarkerEvent(event);
  // A repeat changes no status, unless it ends the wait for a re-run.
  const jobs: Job[] = event.type !== "marker.repeated" || before?.retrying ? [{ kind: "branch", branch }] : [];
  if (event.type === "marker.raised") {
    if (policies["red-admits"] === "reverts") jobs.push({ kind: "reverts" });
    // A pass that arrived during this write found no marker to clear, so check the tip again.
    if (policies["red-clears"] === "on-green") jobs.push({ kind: "suites", sha: tip, name: suite });
    return jobs;
  }
  if (event.type === "marker.cleared" && event.how === "flake" && policies["red-retries"] > 0) {
    await addFlake(context, ledger, sha, { branch, suite, jobs: before?.jobs ?? [], url: before?.url ?? null });
    jobs.push({ kind: "notify" });
  }
  return [...jobs, { kind: "tracking" }];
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

/** Keeps the gate from passing on the branches whose markers could not be written. */
async function saveUnrecorded(context: RepoContext, failures: readonly SuiteFailure[], cause: Failure): Promise<void> {
  const repair = cause.repair ?? "run teamgate doctor to find the cause";
  const added = failures.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair }));
  const all = [...(await context.listUnrecorded()), ...added];
  await context.unrecordedFailures?.keep(uniqueBy(all, ({ sha, suite, branch }) => `${sha} ${branch} ${suite}`));
}

/** Forgets the failures that are now in the ledger, or no longer matter. */
async function clearUnrecorded(context: RepoContext, isResolved: (failure: SuiteFailure) => boolean): Promise<void> {
  const known = await context.listUnrecorded();
  if (!known.some(isResolved)) return;
  await context.unrecordedFailures?.keep(known.filter((failure) => !isResolved(failure)));
  for (const { branch } of known.filter(isResolved)) context.enqueue({ kind: "branch", branch });
}
