import PQueue from "p-queue";
import { isBulk, laneOf } from "../core/flows/job.js";
import { type Queue, RETRY_DELAYS_MS, type Task } from "./queue.js";

/** Well under GitHub's 100 concurrent requests, at a few requests for each job. */
const JOBS_PER_INSTALLATION = 8;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

interface Attempt {
  task: Task;
  failures: number;
}

export class MemoryQueue implements Queue {
  private readonly lanes = new Map<string, { waiting: Map<string, Attempt>; done: Promise<void> }>();
  private readonly slots = new Map<number, PQueue>();
  private readonly timers = new Map<string, { timer: NodeJS.Timeout; due: number }>();
  private closed = false;

  constructor(private readonly work: (task: Task) => Promise<void>) {}

  async add(task: Task, delayMs: number = 0): Promise<void> {
    this.schedule({ task, failures: 0 }, delayMs);
  }

  async idle(): Promise<void> {
    while (this.lanes.size > 0) await Promise.all([...this.lanes.values()].map(({ done }) => done));
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const { timer } of this.timers.values()) clearTimeout(timer);
    await this.idle();
  }

  private schedule(attempt: Attempt, delayMs: number): void {
    const key = JSON.stringify(attempt.task);
    if (delayMs <= 0) {
      this.start(key, attempt);
      return;
    }
    // The sooner of two timers stands: the job asks again for any later look that it still needs.
    const due = Date.now() + delayMs;
    if (this.closed || (this.timers.get(key)?.due ?? Number.POSITIVE_INFINITY) <= due) return;
    clearTimeout(this.timers.get(key)?.timer);
    const fire = (): void => {
      this.timers.delete(key);
      this.start(key, attempt);
    };
    this.timers.set(key, { due, timer: setTimeout(fire, Math.min(delayMs, LONGEST_TIMER_MS)) });
  }

  private start(key: string, attempt: Attempt): void {
    const name = `${attempt.task.repository} ${laneOf(attempt.task.job)}`;
    const lane = this.lanes.get(name);
    const waiting = lane?.waiting ?? new Map<string, Attempt>();
    waiting.set(key, attempt);
    if (!lane) this.lanes.set(name, { waiting, done: this.drain(name, waiting) });
  }

  private async drain(name: string, waiting: Map<string, Attempt>): Promise<void> {
    // Lets `start` record the lane before any job can add to it.
    await null;
    for (const [key, { task, failures }] of waiting) {
      const run = (): Promise<void> => {
        // Only now, so that events which came while it waited for a slot are covered by this run.
        waiting.delete(key);
        return this.work(task);
      };
      try {
        await (isBulk(task.job) ? run() : this.slotsOf(task.installation).add(run));
      } catch {
        const delay = RETRY_DELAYS_MS[failures];
        if (delay !== undefined) this.schedule({ task, failures: failures + 1 }, delay);
      }
    }
    this.lanes.delete(name);
  }

  private slotsOf(installation: number): PQueue {
    const slots = this.slots.get(installation) ?? new PQueue({ concurrency: JOBS_PER_INSTALLATION });
    this.slots.set(installation, slots);
    return slots;
  }
}
