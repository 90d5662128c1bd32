import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../base/failure.js";
import { TEAMGATE } from "../policy/actor.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { type EventHeader, FORMAT } from "./events.js";
import { Ledger } from "./ledger.js";

const MAX_ATTEMPTS = 50;

export type Decide = (ledger: Ledger) => Promise<void>;

/** Commits a draft together with other jobs' drafts, and returns it as it was saved. */
export type WriteTogether = (store: LedgerStore, draft: Ledger, decide: Decide) => Promise<Ledger>;

/** A host that runs many jobs at once gives its stores a shared writer. */
export type SharedStore = LedgerStore & { writeTogether?: WriteTogether };

/**
 * Reads the ledger, calls `decide` and saves. After a write conflict `decide` runs again, so it must only read and add.
 */
export function transact(store: SharedStore, decide: Decide): Promise<Ledger> {
  return retryOnConflict(async () => {
    const ledger = new Ledger(store);
    await decide(ledger);
    if (store.writeTogether && ledger.hasAdded()) return store.writeTogether(store, ledger, decide);
    return (await ledger.save()) ? ledger : null;
  });
}

export async function retryOnConflict<T>(write: () => Promise<T | null>): Promise<T> {
  for (let conflicts = 0; conflicts < MAX_ATTEMPTS; conflicts += 1) {
    const result = await write();
    if (result !== null) return result;
    await sleep(Math.random() * Math.min(25 * 2 ** conflicts, 1500));
  }
  throw new Failure(
    "github",
    `the ledger could not be saved, because others wrote to it first ${MAX_ATTEMPTS} times in a row`,
    "try again",
  );
}

/** The header for an event that Teamgate records by itself, without a command. */
export function ownHeader(clock: { now(): Date }, commit: string | null, source: string): EventHeader {
  return { v: FORMAT, at: clock.now().toISOString(), actor: TEAMGATE, commit, source };
}
