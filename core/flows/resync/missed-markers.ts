import type { LedgerEvent } from "../../ledger/events.js";
import { Failure } from "../../report/failure.js";
import { isObserved } from "../../report/observed.js";
import { attempt, isPassing } from "../attempt.js";
import type { Ledger } from "../ledger/ledger.js";
import { effectOf } from "../markers/tracking.js";
import { LATELY_MS, type Survey } from "./survey.js";

/** Null for a ledger that is deleted or damaged. */
export async function markerEventsIn(ledger: Ledger): Promise<LedgerEvent[] | null> {
  const events = await attempt(() => ledger.markerEvents());
  if (events instanceof Failure && isPassing(events)) throw events;
  return events instanceof Failure ? null : events;
}

/** Whoever raised or cleared a marker may have died before every pull request and the tracking issue said so. */
export async function promptMarkers({ site, stamps, ledger, startedAt, prompt }: Survey): Promise<void> {
  const events = await markerEventsIn(ledger);
  if (!events) return;
  const { open } = await ledger.markers();
  const isFirst = stamps.before.markers === undefined;

  const histories = historiesOf(events);
  for (const [branch, history] of histories) {
    const markers = open.filter((marker) => marker.branch === branch);
    // The last event counts too: a marker that came and went since the last look leaves the same ones open.
    const last = history.findLast(({ type }) => type === "marker.cleared");
    // A marker that was raised while the gate was observed gets its issue once the gate is enforced.
    const owesIssues = markers.length > 0 && isObserved(site.policy, "red-marker");
    const state = [markers.map(({ id, issue, fixes }) => [id, issue, fixes.length]), last ?? null, owesIssues];
    const isOver = markers.length === 0 && Date.parse(last?.at ?? "") < startedAt - LATELY_MS;
    if (stamps.changed(`branch ${branch}`, state) && !(isFirst && isOver)) site.enqueue({ kind: "branch", branch });
  }
  // The ledger was rewound, or began a new segment.
  for (const branch of Object.keys(stamps.before).flatMap((key) => /^branch (.+)/.exec(key)?.[1] ?? []))
    if (!histories.has(branch)) site.enqueue({ kind: "branch", branch });

  if (isFirst) for (const { issue } of open) if (issue !== null) prompt({ kind: "issue", number: issue });
  // No event tells of a new or removed rule, and the issues say whether one stops merges.
  const effects = await Promise.all(open.filter(({ issue }) => issue !== null).map((marker) => effectOf(site, marker)));
  if (stamps.changed("markers", [events.length, open, effects]) && !(isFirst && events.length === 0))
    prompt({ kind: "tracking" });
}

function historiesOf(events: readonly LedgerEvent[]): Map<string, LedgerEvent[]> {
  const histories = new Map<string, LedgerEvent[]>();
  const byMarker = new Map<string, LedgerEvent[]>();
  const begin = (id: string, branch: string): void => {
    const history = histories.get(branch) ?? [];
    histories.set(branch, history);
    byMarker.set(id, history);
  };
  for (const event of events) {
    if (event.type === "marker.checkpoint") for (const { id, branch } of event.open) begin(id, branch);
    if (event.type === "marker.raised") begin(event.marker, event.branch);
    if ("marker" in event) byMarker.get(event.marker)?.push(event);
  }
  return histories;
}
