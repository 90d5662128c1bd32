import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../base/failure.js";
import { TEAMGATE } from "../policy/actor.js";
import type { LedgerStore } from "../ports/ledger-store.js";
import { type EventHeader, FORMAT } from "./events.js";
import { Ledger } from "./ledger.js";

const ATTEMPTS = 50;

/** Reads, decides and swaps. `decide` runs again after each lost race, so it must do nothing but read and add. */
export function transact(store: LedgerStore, decide: (ledger: Ledger) => Promise<void>): Promise<Ledger> {
  return untilWon(async () => {
    const ledger = new Ledger(store);
    await decide(ledger);
    return (await ledger.save()) ? ledger : null;
  });
}

export async function untilWon<T>(race: () => Promise<T | null>): Promise<T> {
  for (let lost = 0; lost < ATTEMPTS; lost += 1) {
    const won = await race();
    if (won !== null) return won;
    await sleep(Math.random() * Math.min(25 * 2 ** lost, 1500));
  }
  throw new Failure("github", `other writers moved the ledger ${ATTEMPTS} times running`);
}

/** For what Teamgate records on evidence, with nobody's command. */
export function ownHeader(clock: { now(): Date }, commit: string | null, source: string): EventHeader {
  return { v: FORMAT, at: clock.now().toISOString(), actor: TEAMGATE, commit, source };
}
