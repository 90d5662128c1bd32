import type { Dispatcher } from "./dispatcher.js";
import { keyOf, type Queue, type Task } from "./queue.js";

/** For a single process. Tasks are lost on exit, and the resync at the next start recovers them. */
export class MemoryQueue implements Queue {
  private readonly waiting = new Set<string>();
  private readonly unfinished = new Set<Promise<unknown>>();

  constructor(private readonly dispatcher: Dispatcher) {}

  async add(task: Task): Promise<void> {
    const key = keyOf(task);
    if (this.waiting.has(key)) return;
    this.waiting.add(key);
    const done: Promise<unknown> = this.dispatcher
      .run(task, { onStart: () => this.waiting.delete(key) })
      .finally(() => this.unfinished.delete(done));
    this.unfinished.add(done);
  }

  async depth(): Promise<number> {
    return this.unfinished.size;
  }

  async idle(): Promise<void> {
    while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
  }

  close(): Promise<void> {
    this.dispatcher.close();
    return this.idle();
  }
}
