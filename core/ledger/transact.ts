import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../base/failure.js";
import { TEAMGATE } from "../policy/actor.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { type EventHeader, FORMAT } from "./events.js";
import { Ledger } from "./ledger.js";

const MAX_ATTEMPTS = 50;

/**
 * Reads the ledger, calls `decide` and saves. After a write conflict `decide` runs again, so it must only read and add.
 */
export function transact(store: LedgerStore, decide: (ledger: Ledger) => Promise<void>): Promise<Ledger> {
  return retryOnConflict(async () => {
    const ledger = new Ledger(store);
    await decide(ledger);
    return (await ledger.save()) ? ledger : null;
  });
}

export async function retryOnConflict<T>(write: () => Promise<T | null>): Promise<T> {
  for (let conflicts = 0; conflicts < MAX_ATTEMPTS; conflicts += 1) {
    const result = await write();
    if (result !== null) return result;
    await sleep(Math.random() * Math.min(25 * 2 ** conflicts, 1500));
  }
  throw new Failure("github", `other writers moved the ledger ${MAX_ATTEMPTS} times running`);
}

/** The header for an event that Teamgate records by itself, without a command. */
export function ownHeader(clock: { now(): Date }, commit: string | null, source: string): EventHeader {
  return { v: FORMAT, at: clock.now().toISOString(), actor: TEAMGATE, commit, source };
}
