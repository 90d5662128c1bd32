import { inBackground } from "../core/base/once.js";
import { WritePostponed } from "../core/base/write-postponed.js";
import type { Judgement } from "../core/context/host.js";
import { isBulk, type Job } from "../core/context/job.js";
import { runJob } from "../core/jobs/run-job.js";
import type { Task } from "./dispatcher.js";
import type { Priority } from "./installations.js";
import { noteBlocks } from "./late-passes.js";
import { causeOf, subjectOf } from "./log.js";
import { noteComments, recentChanges, resyncStateOf } from "./repository-state.js";
import type { Service } from "./service.js";

/** Never throws: a failure is logged, counted and tried again. */
export async function runTask(service: Service, task: Task): Promise<void> {
  const { installations, reminders, metrics, log } = service;
  const started = performance.now();
  const line = (): object => ({ ...subjectOf(task), ms: Math.round(performance.now() - started) });
  try {
    await reminders.cancel(task);
    const judgement = await perform(service, task);
    if (judgement?.fault) throw judgement.fault;
    metrics.done(task, judgement);
    const verdicts = judgement && Object.fromEntries(judgement.verdicts.map(({ gate, state }) => [gate, state]));
    if (judgement) log.info({ ...line(), commit: judgement.commit, verdicts }, "judged");
    else log.debug(line(), "job done");
  } catch (error) {
    const notStored = (lost: unknown): void =>
      log.error({ ...subjectOf(task), cause: causeOf(lost) }, "retry not stored");
    if (error instanceof WritePostponed) {
      log.info(line(), "writes postponed");
      // Without `awaitsRead` this is another task, and does not replace the sooner one that waits for a read.
      const later = { ...task, receivedAt: undefined, job: { ...task.job, background: true, awaitsRead: undefined } };
      return reminders.at(later, new Date(installations.clock.now().getTime() + error.delayMs)).catch(notStored);
    }
    const failures = (task.failures ?? 0) + 1;
    metrics.failed(task);
    log.warn({ ...line(), failures, cause: causeOf(error) }, "job failed");
    await reminders.retry({ ...task, failures }).catch(notStored);
  }
}

async function perform({ installations, queue, store, reminders }: Service, task: Task): Promise<Judgement | null> {
  const { installation, repository, job } = task;
  const asked: Promise<void>[] = [];
  const enqueue = (next: Job, at?: Date): void => {
    const nextTask = { installation, repository, job: next };
    asked.push(inBackground(at ? reminders.at(nextTask, at) : queue.add(nextTask)));
  };
  const resyncState = resyncStateOf(store, repository, () => Promise.all(asked));
  try {
    const host = await installations.hostOf(installation, repository, priorityOf(job), job);
    const knownChanges = await recentChanges(store, repository, host.now());
    const repo = noteBlocks(noteComments(host, store), store);
    return await runJob({ ...host, repo, enqueue, resyncState, knownChanges }, job);
  } finally {
    // This comes after the job, because its responses set the clock to GitHub's time.
    if (job.kind === "resync") await reminders.restore(task);
    await Promise.all(asked);
  }
}

function priorityOf(job: Job): Priority {
  if (job.kind === "resync") return "resync";
  return isBulk(job) ? "bulk" : "event";
}
