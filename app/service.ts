import type { Probot } from "probot";
import { Dispatcher, type Queue } from "./dispatcher.js";
import { Installations } from "./installations.js";
import { causeOf, type Log, subjectOf } from "./log.js";
import { Metrics } from "./metrics.js";
import type { Options } from "./options.js";
import { receive } from "./receive.js";
import { Reminders } from "./reminders.js";
import { runTask } from "./run-task.js";
import { Scheduler } from "./scheduler.js";
import { MemoryStore, type Store } from "./store.js";
import { Viewer } from "./views/viewer.js";

/** The parts of the running App. Creating it subscribes to Probot's webhooks. */
export class Service {
  readonly installations: Installations;
  readonly queue: Queue;
  readonly reminders: Reminders;
  readonly metrics: Metrics;
  readonly viewer: Viewer;
  readonly scheduler = new Scheduler(this);
  private isStopping = false;

  constructor(
    probot: Probot,
    readonly options: Options,
    readonly log: Log = probot.log,
    readonly store: Store = new MemoryStore(),
  ) {
    const dispatcher = new Dispatcher({
      run: (task) => runTask(this, task),
      waitForBudget: (task, signal) => this.installations.budgetOf(task.installation).waitForBudget(task.job, signal),
      exclusively: (key, run) => store.exclusively(key, run),
    });
    this.installations = new Installations(probot, options, store, (id) => dispatcher.queuedEvents(id));
    this.queue = store.sharedQueue?.(dispatcher) ?? dispatcher;
    this.reminders = new Reminders(store, this.installations.clock.now, (task) => {
      this.queue.add(task).catch((error) => log.warn({ ...subjectOf(task), cause: causeOf(error) }, "not queued"));
    });
    this.metrics = new Metrics(this.queue, this.installations.budgets);
    this.viewer = new Viewer(this.installations);

    probot.onAny(async ({ id, name, payload }) => {
      this.metrics.received(name);
      this.viewer.noteEvent(name, payload);
      await receive(this, name, payload).catch((error: unknown) => {
        log.error({ delivery: id, event: name, cause: causeOf(error) }, "webhook not queued");
        // GitHub shows this to the App's owner, beside the button that delivers it again.
        throw new Error(
          "Teamgate could not queue this event. Its next resync will find the change, or you can redeliver it now",
        );
      });
    });
  }

  /** Why this process should get no traffic, if it should not. */
  problem(): "stopping" | "redis-unreachable" | "no-token" | null {
    if (this.isStopping) return "stopping";
    if (this.store.isReachable?.() === false) return "redis-unreachable";
    return this.installations.lacksToken ? "no-token" : null;
  }

  stop(): Promise<void> {
    this.isStopping = true;
    this.scheduler.stop();
    this.reminders.close();
    return this.queue.close();
  }
}
