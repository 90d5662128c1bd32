import { Failure } from "../../base/failure.js";
import type { Lock } from "../system/locks.js";
import { type LocalContext, stopIfAborted } from "./local-context.js";

export const LIGHT_SLOTS = [1, 2, 3, 4].map((number) => `light-slot-${number}`);
export const HEAVY_SLOTS = ["heavy-run", "heavy-run-2", "heavy-run-3"];

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 500;
const BRIEF_LOCK_MS = 60_000;

type Waiter = Pick<LocalContext, "locks" | "machine"> & Partial<Pick<LocalContext, "signal" | "say">>;

/** Acquires whichever of these locks is free first. Returns null if none is free within `waitMs`. */
export async function acquireAny(waiter: Waiter, names: readonly string[], waitMs: number): Promise<Lock | null> {
  const { locks, machine, signal, say } = waiter;
  const deadline = machine.now().getTime() + waitMs;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    if (signal) stopIfAborted(signal);
    for (const name of names) {
      const lock = await locks.tryLock(name);
      if (lock) return lock;
    }
    if (machine.now().getTime() >= deadline) return null;
    if (pause === FIRST_PAUSE_MS) say?.(`waiting for another Teamgate process to finish (lock: ${names.join(", ")})`);
    await machine.sleep(pause, signal);
  }
}

export async function releaseAfter<T>(lock: Lock, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    await lock.release();
  }
}

/** Runs long work under any one of these locks. It waits without a time limit, until a signal stops it. */
export async function withAnyLock<T>(waiter: Waiter, names: readonly string[], work: () => Promise<T>): Promise<T> {
  const lock = await acquireAny(waiter, names, Number.POSITIVE_INFINITY);
  if (!lock) throw new Failure("threw", `none of ${names.join(", ")} came free`);
  return releaseAfter(lock, work);
}

/** Runs a short update under a lock. It ignores signals, because an interrupted run uses it to record its result. */
export async function withBriefLock<T>({ locks, machine }: Waiter, name: string, work: () => Promise<T>): Promise<T> {
  const lock = await acquireAny({ locks, machine }, [name], BRIEF_LOCK_MS);
  if (!lock)
    throw new Failure(
      "threw",
      `another process has held ${name}.lock for a minute`,
      `end the process whose id is in ${name}.lock/owner in the notes folder`,
    );
  return releaseAfter(lock, work);
}
