import { isRetryable } from "../base/failure.js";
import { runIssueCommands } from "../commands/apply-commands.js";
import type { Host, Judgement } from "../context/host.js";
import type { Job } from "../context/job.js";
import { openRepoContext, type RepoContext } from "../context/repo-context.js";
import { GATES } from "../verdict/verdict.js";
import { auditPush } from "./audit/audit-push.js";
import { groupJudge } from "./judge-group.js";
import { judgePush } from "./judge-push.js";
import { rerunWhileStale } from "./lag/rerun-while-stale.js";
import { admitReverts } from "./markers/admit-reverts.js";
import { endFreezes } from "./markers/end-freezes.js";
import { readSuites } from "./markers/read-suites.js";
import { retryFailures } from "./markers/retry-failures.js";
import { updateTrackingIssues } from "./markers/tracking.js";
import { updateBranch } from "./markers/update-branch.js";
import { switchRulesetsOff, updateRulesets } from "./markers/update-rulesets.js";
import { notify } from "./notices/notify.js";
import { watchSuites } from "./notices/suite-issues.js";
import { enqueueHead, enqueueIfReviewBots, enqueuePullsInto } from "./pull/enqueue-pulls.js";
import { judgePull } from "./pull/judge-pull.js";
import { checkPolicy, checkPushedPolicy } from "./resync/changed-policy.js";
import { resync } from "./resync/resync.js";

type Kind = Job["kind"];

/** These jobs act on the settings, so they are skipped while the policy cannot be used. No ruleset is lifted then. */
const NEED_POLICY: readonly Kind[] = ["suites", "tracking", "rulesets", "retry", "reverts", "watch", "notify"];

/** These jobs give a verdict or lead to one. The others only write, so they are skipped when posting results is off. */
const JUDGING: readonly Kind[] = [
  "pull",
  "issue",
  "review-bots",
  "head",
  "group",
  "suites",
  "push",
  "policy",
  "resync",
];

/** Reads the current state, decides, and writes what changed. Running a job twice does no harm. */
export function runJob(host: Host, job: Job): Promise<Judgement | null> {
  return rerunWhileStale(host, job, (checked) => runOnce(checked, job));
}

async function runOnce(host: Host, job: Job): Promise<Judgement | null> {
  if (!host.writes.results && !JUDGING.includes(job.kind)) return null;
  if (job.kind === "pull") return judgePull(host, job);
  if (job.kind === "resync") return resync(host).then(() => null);
  if (job.kind === "audit") return auditPush(host, job).then(() => null);
  if (job.kind === "base") return enqueuePullsInto(host, job.branch).then(() => null);
  // The number may be a pull request's. Run as on an issue, its commands would be refused permanently.
  if (job.kind === "issue" && (await host.repo.pulls.get(job.number))) return judgePull(host, { ...job, kind: "pull" });

  const context = await openRepoContext(host);
  // The policy may just have been deleted, with a ruleset still active.
  if (!context && (job.kind === "policy" || job.kind === "rulesets")) await switchRulesetsOff(host);
  if (!context) return null;
  if (context.policyError && NEED_POLICY.includes(job.kind)) {
    if (isRetryable(context.policyError)) throw context.policyError;
    return null;
  }
  if (job.kind === "group") return groupJudge(context, GATES)(job);
  if (job.kind === "push") {
    await checkPushedPolicy(context, job);
    return judgePush(context, job);
  }
  await runJobWithoutVerdict(context, job);
  return null;
}

function runJobWithoutVerdict(
  context: RepoContext,
  job: Exclude<Job, { kind: "pull" | "audit" | "base" | "group" | "push" | "resync" }>,
): Promise<void> {
  switch (job.kind) {
    case "issue":
      return runIssueCommands(context, job.number);
    case "head":
      return enqueueHead(context, job);
    case "review-bots":
      return enqueueIfReviewBots(context, job);
    case "suites":
      return readSuites(context, job);
    case "branch":
      return updateBranch(context, job.branch);
    case "tracking":
      return updateTrackingIssues(context);
    case "end-freezes":
      return endFreezes(context);
    case "rulesets":
      return updateRulesets(context);
    case "retry":
      return retryFailures(context);
    case "reverts":
      return admitReverts(context, job.number);
    case "watch":
      return watchSuites(context, job.sha);
    case "notify":
      return notify(context, job);
    case "policy":
      return checkPolicy(context);
  }
}
