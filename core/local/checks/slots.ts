import { Failure } from "../../base/failure.js";
import { pause } from "../system/processes.js";
import { type LocalContext, stopIfAborted } from "./local-context.js";

export const LIGHT_SLOTS = [1, 2, 3, 4].map((number) => `light-slot-${number}`);
export const HEAVY_SLOTS = ["heavy-run", "heavy-run-2", "heavy-run-3"];

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;
const BRIEF_LOCK_MS = 60_000;

type Waiter = Pick<LocalContext, "locks"> & Partial<Pick<LocalContext, "signal" | "say">>;

/** Acquires whichever of these locks is free first, for `await using`. Null if none is free within `waitMs`. */
export async function acquireAny(
  waiter: Waiter,
  names: readonly string[],
  waitMs: number,
): Promise<AsyncDisposable | null> {
  const { locks, signal, say } = waiter;
  const deadline = Date.now() + waitMs;
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    if (signal) stopIfAborted(signal);
    for (const name of names) {
      const lock = await locks.tryLock(name);
      if (lock) return lock;
    }
    if (Date.now() >= deadline) return null;
    if (pauseMs === FIRST_PAUSE_MS) say?.(`waiting for another Teamgate process to finish (lock: ${names.join(", ")})`);
    await pause(pauseMs, signal);
  }
}

/** Runs long work under a lock. It waits without a time limit, until a signal stops it. */
export async function withLock<T>(waiter: Waiter, name: string, work: () => Promise<T>): Promise<T> {
  await using _lock = await acquireAny(waiter, [name], Number.POSITIVE_INFINITY);
  return await work();
}

/** Runs a short update under a lock. It ignores signals, because an interrupted run uses it to record its result. */
export async function withBriefLock<T>({ locks }: Waiter, name: string, work: () => Promise<T>): Promise<T> {
  await using lock = await acquireAny({ locks }, [name], BRIEF_LOCK_MS);
  if (lock) return await work();
  const repair = `end the process whose id is in ${name}.lock/owner in the notes folder`;
  throw new Failure("threw", `another process has held ${name}.lock for a minute`, repair);
}
