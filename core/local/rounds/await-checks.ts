import { attempt, Failure, isRetryable } from "../../base/failure.js";
import { uniqueBy } from "../../base/lists.js";
import { plain, terminalLines } from "../../base/text.js";
import { readReports } from "../../context/read-reports.js";
import type { RepoContext } from "../../context/repo-context.js";
import { checkState, type Reports, SUITE_STATUS } from "../../context/rules/check-reports.js";
import { inspectPull } from "../../jobs/pull/inspect-pull.js";
import { underPolicies } from "../../policy/policy.js";
import { withOneReview } from "../../policy/settings.js";
import type { Pull } from "../../ports/pulls.js";
import { checkName, isGateName, wayOutBlocks } from "../../verdict/verdict.js";
import { stopIfAborted } from "../checks/local-context.js";
import { pause } from "../system/processes.js";
import type { OpenedPull, PullPlan } from "./github-steps.js";
import type { RoundHost } from "./round-host.js";
import { CLOSE_AGAIN, cannotClose, closedUnmerged, HOW_TO_REVISE, howToMergeIn } from "./rules/close-advice.js";
import { describeDuration } from "./rules/limits.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 15_000;
/** GitHub starts workflows some time after a pull request opens. Wait this long before assuming there is no CI. */
const BEGIN_MS = 60_000;

/** The `ci` step of the close. */
export async function awaitChecks(host: RoundHost, plan: PullPlan, opened: OpenedPull): Promise<string> {
  const deadline = Date.now() + host.limits.ci;
  const hasWorkflows = await host.git.has(plan.commit, ".github/workflows");
  const beginBy = hasWorkflows ? Math.min(Date.now() + BEGIN_MS, deadline) : 0;
  for (let [pauseMs, said] = [FIRST_PAUSE_MS, ""]; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_PAUSE_MS)) {
    const { context } = await host.hosted();
    const expectsCi = Date.now() < beginBy;
    const seen = await attempt(() => readChecks(context, plan, opened, expectsCi));
    if (seen instanceof Failure && !isRetryable(seen)) throw seen;
    if ("passed" in seen) return seen.passed;
    const waitsFor = seen instanceof Failure ? `GitHub to answer (${seen.message})` : seen.waitsFor;
    if (!expectsCi && Date.now() >= deadline)
      throw cannotClose(
        `after ${describeDuration(host.limits.ci)}, pull request #${opened.pull} is still waiting for ${waitsFor}`,
        `start or re-run the check on GitHub, then ${CLOSE_AGAIN}`,
        "if the checks are only slow, raise round.ci-timeout in the settings",
        `GitHub starts no workflow for a pull request with conflicts; ${howToMergeIn(context.about.defaultBranch)}`,
      );
    if (waitsFor !== said) host.say(`ci: waiting for ${waitsFor}`);
    said = waitsFor;
    await pause(Math.min(pauseMs, deadline - Date.now()), host.signal);
    stopIfAborted(host.signal);
  }
}

async function readChecks(
  context: RepoContext,
  { branch, commit }: PullPlan,
  { pull: number, owed }: OpenedPull,
  expectsCi: boolean,
): Promise<{ waitsFor: string } | { passed: string }> {
  const { repo, policy } = context;
  const pull = await repo.pulls.get(number);
  if (pull?.state === "merged" && pull.head.sha === commit) return { passed: `#${number} is already merged` };
  if (pull?.state !== "open") throw closedUnmerged(number);
  if (pull.head.sha !== commit) {
    // GitHub updates a pull request's head a moment after the push.
    if ((await repo.history.tip(branch)) === commit) return { waitsFor: "GitHub to show the pushed commit" };
    const why = `pull request #${number} is now at ${pull.head.sha}, but the round checked ${commit}`;
    throw cannotClose(why, howToMergeIn(branch));
  }

  const required = [...(await repo.requiredChecks(pull.base.branch)), ...(policy.settings.policies.done.change ?? [])];
  const reports = asGitHubCounts(await readReports(context, commit, "all"));
  const ci = ciNames(required, reports);
  const failed = ci.filter((name) => checkState(reports, name) === "failed");
  if (failed.length > 0) {
    const rerun = `if the code is not at fault, re-run the check on GitHub, then ${CLOSE_AGAIN}`;
    throw cannotClose(`${failed.join(", ")} failed on #${number}`, rerun, HOW_TO_REVISE);
  }
  const pending = (names: readonly string[]): string =>
    names.filter((name) => checkState(reports, name) !== "passed").join(", ");
  if (ci.length === 0 && expectsCi) return { waitsFor: "a workflow to begin" };
  if (pending(ci)) return { waitsFor: pending(ci) };
  await requireGates(context, pull, owed);
  // The gates pass, so any other posted result is out of date. Wait for the App or the Action to replace it.
  const gates = pending(required.filter(isGateName));
  if (gates) return { waitsFor: gates };
  if (ci.length > 0) return { passed: `${ci.join(", ")} passed` };
  return { passed: "Teamgate's gates passed, and no other check is required or running" };
}

/** The required checks that are not Teamgate's gates, or if there are none, the checks that have begun. */
function ciNames(required: readonly string[], { workflowRuns, checkRuns, statuses }: Reports): string[] {
  const named = required.filter((name) => !isGateName(name));
  const begun = [...workflowRuns, ...checkRuns, ...statuses]
    .map(({ name }) => name)
    // Ignore the suite status that the close itself posted when it pushed.
    .filter((name) => !isGateName(name) && name !== SUITE_STATUS);
  return uniqueBy(named.length > 0 ? named : begun, (name) => name.toLowerCase());
}

/** GitHub counts a skipped or neutral check as passed. The review gate does not, for checks in `done.change`. */
function asGitHubCounts(reports: Reports): Reports {
  const lenient = <Run extends { conclusion: string | null }>(run: Run): Run =>
    run.conclusion === "skipped" || run.conclusion === "neutral" ? { ...run, conclusion: "success" } : run;
  return { ...reports, checkRuns: reports.checkRuns.map(lenient), workflowRuns: reports.workflowRuns.map(lenient) };
}

/** Evaluates the gates locally and requires at least one review, even if GitHub does not require the gates. */
async function requireGates(context: RepoContext, pull: Pull, owed: readonly string[]): Promise<void> {
  const policy = underPolicies(context.policy, withOneReview(context.policy.settings.policies));
  const { verdicts, fault } = await inspectPull({ ...context, policy }, pull);
  if (fault && isRetryable(fault)) throw fault;
  const stops = verdicts.filter(({ state }) => state !== "passed");
  if (stops.length === 0) return;
  const why = stops.map(({ gate, headline }) => `${checkName(gate)} on #${pull.number}: ${plain(headline)}`).join("\n");
  const waysOut = terminalLines(stops.flatMap((verdict) => verdict.waysOut.flatMap(wayOutBlocks)));
  throw cannotClose(why, `get that check to pass on #${pull.number}, then ${CLOSE_AGAIN}`, ...owed, ...waysOut);
}
