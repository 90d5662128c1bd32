import type { Probot } from "probot";
import { type Backend, inMemory } from "./backend.js";
import { Installations } from "./installations.js";
import { causeOf, type Log, subjectOf } from "./log.js";
import { Metrics } from "./metrics.js";
import type { Options } from "./options.js";
import { Dispatcher } from "./queue/dispatcher.js";
import type { Task } from "./queue/queue.js";
import { receive } from "./receive.js";
import { Reminders } from "./reminders.js";
import { type AppServices, runTask } from "./run-task.js";
import { Scheduler } from "./scheduler.js";
import { Viewer } from "./views/viewer.js";

export interface Service extends AppServices {
  options: Options;
  scheduler: Scheduler;
  viewer: Viewer;
  /** Why this process should get no traffic, if it should not. */
  problem(): "stopping" | "redis-unreachable" | "no-token" | null;
  stop(): Promise<void>;
}

/** Creates the App's services and subscribes to Probot's webhooks. */
export function startService(
  probot: Probot,
  options: Options,
  log: Log = probot.log,
  backend: Backend = inMemory(),
): Service {
  const { store } = backend;
  const dispatcher: Dispatcher = new Dispatcher({
    run: (task) => runTask(services, task),
    waitForBudget: ({ installation, job }, signal) => installations.budgetOf(installation).waitForBudget(job, signal),
  });
  const installations = new Installations(probot, options, store, (id) => dispatcher.queuedEvents(id));
  const queue = backend.queueFor(dispatcher);
  const remind = (task: Task): void =>
    void queue
      .add(task)
      .catch((error: unknown) => log.warn({ ...subjectOf(task), cause: causeOf(error) }, "not queued"));
  const reminders = new Reminders(store, installations.clock.now, remind);
  const metrics = new Metrics(queue, installations.budgets);
  const services: AppServices = { installations, queue, store, reminders, metrics, log };
  const scheduler = new Scheduler(services);
  const viewer = new Viewer(installations);

  probot.onAny(async ({ id, name, payload }) => {
    metrics.received(name);
    viewer.noteEvent(name, payload);
    await receive(services, scheduler, name, payload).catch((error: unknown) => {
      log.error({ delivery: id, event: name, cause: causeOf(error) }, "webhook not queued");
      // GitHub shows this to the App's owner, beside the button that delivers it again.
      throw new Error(
        "Teamgate could not queue this event. Its next resync will find the change, or you can redeliver it now",
      );
    });
  });

  let isStopping = false;
  return {
    ...services,
    options,
    scheduler,
    viewer,
    problem: () => {
      if (isStopping) return "stopping";
      if (!backend.isReachable()) return "redis-unreachable";
      return installations.lacksToken ? "no-token" : null;
    },
    stop: async () => {
      isStopping = true;
      scheduler.stop();
      reminders.close();
      await queue.close();
    },
  };
}
