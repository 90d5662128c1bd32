import type { Dispatcher } from "./queue/dispatcher.js";
import { MemoryQueue } from "./queue/memory-queue.js";
import type { Queue } from "./queue/queue.js";
import { MemoryStore } from "./store/memory-store.js";
import type { Store } from "./store/store.js";

/** Where the App keeps its working state: in the process, or in Redis. */
export interface Backend {
  store: Store;
  queueFor(dispatcher: Dispatcher): Queue;
  isReachable(): boolean;
}

export function inMemory(): Backend {
  return { store: new MemoryStore(), queueFor: (dispatcher) => new MemoryQueue(dispatcher), isReachable: () => true };
}
