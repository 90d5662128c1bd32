import { dig } from "../core/base/documents/conform.js";
import type { Job } from "../core/context/job.js";
import { jobsForEvent, readWebhook } from "../core/jobs/jobs-for-event.js";
import { changesInEvent } from "../core/jobs/lag/changes-in-event.js";
import { POLICY_PATHS } from "../core/policy/policy.js";
import { jobsForLatePass } from "./late-passes.js";
import { keepChanges, keepPush } from "./repository-state.js";
import { RESYNC } from "./scheduler.js";
import type { Service } from "./service.js";

const ACCESS_GRANTED_ACTIONS = ["created", "added", "unsuspend", "new_permissions_accepted"];

/** Only enqueues tasks: Probot answers a webhook after nine seconds, even if its handler later fails. */
export async function receive({ queue, store, scheduler }: Service, name: string, payload: unknown): Promise<void> {
  const receivedAt = Date.now();
  const event = readWebhook(payload);
  const installation = event.installation?.id;
  if (!installation) return;
  if (name.startsWith("installation") && ACCESS_GRANTED_ACTIONS.includes(event.action ?? ""))
    void scheduler.enqueueInEachRepo(installation, RESYNC);
  if (!event.repository) return;

  const { full_name: repository, default_branch: defaultBranch } = event.repository;
  const add = (job: Job): Promise<void> => queue.add({ installation, repository, job, receivedAt });
  const jobs = [...jobsForEvent(name, event), ...(await jobsForLatePass(store, repository, payload))];
  if (jobs.length > 0) await keepChanges(store, repository, changesInEvent(name, payload));
  for (const job of jobs) {
    // Only the Action judges pushed commits. The App just checks whether the push changed the policy.
    if (job.kind !== "push") await add(job);
    else if (job.branch === defaultBranch) {
      await add({ kind: "policy" });
      // Other repositories may extend this one's settings, or use its team file.
      if (touchesPolicy(payload)) void scheduler.enqueueInEachRepo(installation, { kind: "policy", background: true });
    }
    if (job.kind === "audit") await keepPush(store, repository, job);
  }
}

export function touchesPolicy(payload: unknown): boolean {
  const paths = [dig(payload, "commits")]
    .flat()
    .flatMap((commit) => ["added", "modified", "removed"].flatMap((change) => dig(commit, change)));
  return POLICY_PATHS.some((path) => paths.includes(path));
}
