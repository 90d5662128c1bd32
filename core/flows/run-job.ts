import { auditPush } from "./adoption/audit-push.js";
import { runIssueCommands } from "./commands/run-commands.js";
import type { Host, Judgement } from "./host.js";
import type { Job } from "./job.js";
import { judgeGroup, queuedGroups } from "./judge-group.js";
import { judgePush } from "./judge-push.js";
import { readSuites } from "./markers/read-suites.js";
import { updateTrackingIssues } from "./markers/tracking.js";
import { updateBranch } from "./markers/update-branch.js";
import { judgePull } from "./pull/judge-pull.js";
import { checkObserving, checkPolicy, resync } from "./resync.js";
import { openSite, type Site } from "./site.js";

/** These give no verdict, so a host that posts none has no use for them. */
const ONLY_WRITE: readonly Job["kind"][] = ["audit", "branch", "tracking"];

/** Reads the current state, decides, and writes what changed. Running a job twice does no harm. */
export async function runJob(host: Host, job: Job): Promise<Judgement | null> {
  if (!host.writes.results && ONLY_WRITE.includes(job.kind)) return null;
  if (job.kind === "pull") return judgePull(host, job);
  if (job.kind === "audit") return auditPush(host, job).then(() => null);
  // Taken for an issue's, a pull request's finding would be refused for good.
  if (job.kind === "issue" && (await host.repo.pulls.get(job.number))) return judgePull(host, { ...job, kind: "pull" });
  const site = await openSite(host);
  if (!site) return null;
  if (job.kind === "group") return judgeGroup(site, job);
  if (job.kind === "push") {
    await checkObserving(site, job);
    return judgePush(site, job);
  }
  await runChore(site, job);
  return null;
}

function runChore(site: Site, job: Exclude<Job, { kind: "pull" | "audit" | "group" | "push" }>): Promise<void> {
  switch (job.kind) {
    case "issue":
      return runIssueCommands(site, job.number);
    case "head":
      return promptHead(site, job.sha, job.force);
    case "suites":
      return readSuites(site, job);
    case "branch":
      return updateBranch(site, job.branch);
    case "tracking":
      return updateTrackingIssues(site);
    case "policy":
      return checkPolicy(site);
    case "resync":
      return resync(site);
  }
}

/** Payloads name no pull request for a fork's commit, so the open ones are matched by head. */
async function promptHead(site: Site, sha: string, force: boolean | undefined): Promise<void> {
  const pulls = (await site.repo.pulls.probablyOpen()).filter(({ head }) => head.sha === sha);
  for (const { number } of pulls) site.enqueue({ kind: "pull", number, force });
  for (const group of await queuedGroups(site)) {
    if (group.sha === sha || pulls.length > 0) site.enqueue({ ...group, force: group.sha === sha ? force : undefined });
  }
}
