import { keyOf, type Task } from "./dispatcher.js";
import type { Store } from "./store.js";

/** A failed task is retried after each of these delays, and then at each periodic resync. */
export const RETRY_DELAYS_MS = [1_000, 5_000, 30_000, 120_000];
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** GitHub's time is known only to the second, so a timer can fire early. This keeps it from looping. */
const SHORTEST_TIMER_MS = 500;

interface Reminder {
  task: Task;
  /** On GitHub's clock. */
  due: number;
}

/** Delayed tasks: revision deadlines and retries. Each is also stored, so a resync can restore a lost timer. */
export class Reminders {
  private readonly timers = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly store: Store,
    private readonly now: () => Date,
    private readonly add: (task: Task) => void,
  ) {}

  async at(task: Task, time: Date): Promise<void> {
    this.startTimer(task, time.getTime() - this.now().getTime());
    await this.save({ task, due: time.getTime() });
  }

  async retry(task: Task): Promise<void> {
    const delayMs = delayAfter(task);
    if (delayMs !== undefined) this.startTimer(task, delayMs);
    await this.save({ task, due: 0 });
  }

  /** Called when a task starts. The task sets a new reminder if it still needs one. */
  async cancel(task: Task): Promise<void> {
    this.stopTimer(nameOf(task));
    await this.store.erase(`reminders ${task.repository}`, nameOf(task));
  }

  /** A task that is out of retries waits for the periodic resync. It may have enqueued any other resync, and would loop. */
  async restore({ repository, job }: Task): Promise<void> {
    for (const json of Object.values(await this.store.read(`reminders ${repository}`))) {
      const { task, due }: Reminder = JSON.parse(json);
      const wait = due - this.now().getTime();
      if (wait > 0) this.startTimer(task, wait);
      else if (job.background || delayAfter(task) !== undefined) this.add(task);
    }
  }

  close(): void {
    for (const name of this.timers.keys()) this.stopTimer(name);
  }

  private save(reminder: Reminder): Promise<void> {
    return this.store.write(`reminders ${reminder.task.repository}`, nameOf(reminder.task), JSON.stringify(reminder));
  }

  private startTimer(task: Task, delayMs: number): void {
    const name = nameOf(task);
    const fire = (): void => {
      this.timers.delete(name);
      this.add(task);
    };
    this.stopTimer(name);
    this.timers.set(name, setTimeout(fire, Math.min(Math.max(delayMs, SHORTEST_TIMER_MS), LONGEST_TIMER_MS)).unref());
  }

  private stopTimer(name: string): void {
    clearTimeout(this.timers.get(name));
    this.timers.delete(name);
  }
}

function delayAfter({ failures = 1 }: Task): number | undefined {
  return RETRY_DELAYS_MS[failures - 1];
}

/** Ignores `background`, which does not change what a job does. */
function nameOf(task: Task): string {
  return keyOf({ ...task, job: { ...task.job, background: undefined } });
}
