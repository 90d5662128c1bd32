import type { Probot } from "probot";
import { isBulk, type Job } from "../core/flows/job.js";
import { jobsForEvent, readWebhook } from "../core/flows/jobs-for-event.js";
import { runJob } from "../core/flows/run-job.js";
import { messageOf } from "../core/report/failure.js";
import { Installations } from "./installations.js";
import { MemoryQueue } from "./memory-queue.js";
import type { Options } from "./options.js";
import type { Queue, Task } from "./queue.js";

export interface Service {
  queue: Queue;
  installations: Installations;
}

/** Webhooks become jobs and are answered at once: Probot would call a job that outlasts nine seconds a success. */
export function startService(probot: Probot, options: Options): Service {
  const installations = new Installations(probot, options.writesPerMinute);

  const stamps = new Map<string, Record<string, string>>();
  const queue: Queue = new MemoryQueue(async (task: Task) => {
    const { installation, repository, job } = task;
    try {
      const host = await installations.hostOf(installation, repository, isBulk(job));
      const enqueue = (next: Job, at?: Date): void =>
        void queue.add({ ...task, job: next }, at && Math.max(at.getTime() - host.now().getTime(), 1000));
      const memory = {
        recall: async () => stamps.get(repository) ?? {},
        keep: async (kept: Record<string, string>) => void stamps.set(repository, kept),
      };
      const judgement = await runJob({ ...host, enqueue, memory }, job);
      if (judgement?.fault) throw judgement.fault;
    } catch (error) {
      probot.log.warn({ repository, job, cause: messageOf(error) }, "job failed");
      throw error;
    }
  });

  probot.onAny(async ({ name, payload }) => {
    const event = readWebhook(payload);
    const { installation, repository } = event;
    if (!installation || !repository) return;
    for (const job of jobsForEvent(name, event)) {
      // A pushed range is the Action's to report. Here a push matters only as it may change the policy.
      if (job.kind === "push" && job.branch !== repository.default_branch) continue;
      await queue.add({
        installation: installation.id,
        repository: repository.full_name,
        job: job.kind === "push" ? { kind: "policy" } : job,
      });
    }
  });
  return { queue, installations };
}
