import type { RepoContext } from "../../context/repo-context.js";
import { endOf, hasEnded } from "../../gates/red-marker/rules/markers.js";
import { UnreadableLedger } from "../../ledger/events.js";
import { ownHeader } from "../../ledger/transact.js";
import { writeMarkers } from "./write-markers.js";

/** Clears the freezes whose time is over, and enqueues itself for the next one's end. */
export async function endFreezes(context: RepoContext): Promise<void> {
  try {
    const saved = await writeMarkers(context, async (ledger, followUp) => {
      for (const { id, branch } of (await ledger.markers()).open.filter((marker) => hasEnded(marker, context.now()))) {
        const ending = { marker: id, how: "expired", reason: "the freeze's time is over" } as const;
        await ledger.addMarkerEvent({ ...ownHeader(context, null, `end:${id}`), type: "marker.cleared", ...ending });
        followUp.push({ kind: "branch", branch }, { kind: "tracking" });
      }
    });
    const next = Math.min(...(await saved.markers()).open.map(endOf));
    if (Number.isFinite(next)) context.enqueue({ kind: "end-freezes" }, new Date(next));
  } catch (error) {
    // The gates report an unreadable ledger. It must not fail a run that has no verdict to give.
    if (!(error instanceof UnreadableLedger)) throw error;
  }
}
