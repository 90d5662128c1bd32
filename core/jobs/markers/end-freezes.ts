import type { RepoContext } from "../../context/repo-context.js";
import { endOf, hasEnded } from "../../gates/red-marker/rules/freezes.js";
import { UnreadableLedger } from "../../ledger/events.js";
import { ownHeader, transact } from "../../ledger/transact.js";

/** Clears the freezes whose time is over, and enqueues itself for the next one's end. */
export async function endFreezes(context: RepoContext): Promise<void> {
  const branches = new Set<string>();
  try {
    const saved = await transact(context.repo.ledger, async (ledger) => {
      for (const marker of (await ledger.markers()).open.filter((one) => hasEnded(one, context.now()))) {
        const header = ownHeader(context, null, `end:${marker.id}`);
        const ending = { marker: marker.id, how: "expired", reason: "the freeze's time is over" } as const;
        await ledger.addMarkerEvent({ ...header, type: "marker.cleared", ...ending });
        branches.add(marker.branch);
      }
    });
    const next = Math.min(...(await saved.markers()).open.map(endOf));
    if (Number.isFinite(next)) context.enqueue({ kind: "end-freezes" }, new Date(next));
  } catch (error) {
    // The gates report an unreadable ledger. It must not fail a run that has no verdict to give.
    if (!(error instanceof UnreadableLedger)) throw error;
  } finally {
    // Even after a failure: the write may have succeeded and only its response been lost.
    for (const branch of branches) context.enqueue({ kind: "branch", branch });
    if (branches.size > 0) context.enqueue({ kind: "tracking" });
  }
}
