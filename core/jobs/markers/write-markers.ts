import type { Host } from "../../context/host.js";
import type { Job } from "../../context/job.js";
import type { Ledger } from "../../ledger/ledger.js";
import { transact } from "../../ledger/transact.js";

/**
 * Writes to the ledger, and then enqueues the jobs that `decide` put in `followUp` in any of its attempts. It does so
 * even after a failure: the write may have succeeded, and only its response been lost.
 */
export async function writeMarkers(
  host: Host,
  decide: (ledger: Ledger, followUp: Job[]) => Promise<void>,
): Promise<Ledger> {
  const followUp: Job[] = [];
  try {
    return await transact(host.repo.ledger, (ledger) => decide(ledger, followUp));
  } finally {
    for (const job of followUp) host.enqueue(job);
  }
}
