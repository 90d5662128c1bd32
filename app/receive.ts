import { dig } from "../core/base/documents/conform.js";
import type { Job } from "../core/context/job.js";
import { jobsForEvent, readWebhook } from "../core/jobs/jobs-for-event.js";
import { POLICY_PATHS } from "../core/policy/policy.js";
import { pushKey } from "./repository-state.js";
import type { AppServices } from "./run-task.js";
import { RESYNC, type Scheduler } from "./scheduler.js";

const ACCESS_GRANTED_ACTIONS = ["created", "added", "unsuspend", "new_permissions_accepted"];

/** Turns a webhook into tasks, and no more: Probot would call a job that outlasts nine seconds a success. */
export async function receive(
  services: AppServices,
  scheduler: Scheduler,
  name: string,
  payload: unknown,
): Promise<void> {
  const receivedAt = Date.now();
  const event = readWebhook(payload);
  const installation = event.installation?.id;
  if (!installation) return;
  if (name.startsWith("installation") && ACCESS_GRANTED_ACTIONS.includes(event.action ?? ""))
    void scheduler.enqueueInEachRepo(installation, RESYNC);
  if (!event.repository) return;

  const { full_name: repository, default_branch: defaultBranch } = event.repository;
  const add = (job: Job): Promise<void> => services.queue.add({ installation, repository, job, receivedAt });
  for (const job of jobsForEvent(name, event)) {
    // A pushed range is the Action's to report. Here a push matters as it may change the policy.
    if (job.kind !== "push") await add(job);
    else if (job.branch === defaultBranch) {
      await add({ kind: "policy" });
      // Any other repository may extend this one, or take its team file.
      if (touchesPolicy(payload)) void scheduler.enqueueInEachRepo(installation, { kind: "policy", background: true });
    }
    if (job.kind === "audit")
      await services.store.write(pushKey(repository, job.branch, job.before), "after", job.after);
  }
}

function touchesPolicy(payload: unknown): boolean {
  const paths = [dig(payload, "commits")]
    .flat()
    .flatMap((commit) => ["added", "modified", "removed"].flatMap((change) => dig(commit, change)));
  return POLICY_PATHS.some((path) => paths.includes(path));
}
