import type { BranchStats } from "../../../schema/generated/reports/stats.js";
import type { LedgerEvent } from "../../ledger/events.js";
import { periodsOf, type RedPeriod } from "../timeline.js";

/** A time in which a branch was red without a break, in milliseconds. `end` is infinite while it still is. */
type Outage = { start: number; end: number };

function outagesOf(periods: readonly RedPeriod[]): Outage[] {
  const outages: Outage[] = [];
  for (const { from, until } of periods.toSorted((a, b) => Date.parse(a.from) - Date.parse(b.from))) {
    const [start, last] = [Date.parse(from), outages.at(-1)];
    const end = until ? Math.max(start, Date.parse(until)) : Number.POSITIVE_INFINITY;
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else outages.push({ start, end });
  }
  return outages;
}

function medianOf(sorted: readonly number[]): number | null {
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : Math.round((low + high) / 2);
}

/** `events` are the markers' and the flakes'. */
export function branchStats(
  integration: readonly string[],
  events: readonly LedgerEvent[],
  from: Date,
  now: Date,
): BranchStats[] {
  const periods = periodsOf(events).filter(({ isFreeze }) => !isFreeze);
  const wereRed = periods.flatMap(({ branch, until }) => (!until || new Date(until) >= from ? branch : []));
  const recent = events.filter(({ at }) => new Date(at) >= from);
  const seconds = (ms: number): number => Math.round(Math.max(ms, 0) / 1000);

  return [...new Set([...integration, ...wereRed])].map((name) => {
    const own = periods.filter(({ branch }) => branch === name);
    const outages = outagesOf(own).filter(({ end }) => end >= from.getTime());
    const inPeriod = outages.map(({ start, end }) => Math.min(end, now.getTime()) - Math.max(start, from.getTime()));
    const recoveries = outages
      .flatMap(({ start, end }) => (Number.isFinite(end) ? seconds(end - start) : []))
      .sort((a, b) => a - b);

    // Under `red-retries` a flake that lifts a marker is recorded twice, on the same commit.
    const markers = new Set(own.map(({ marker }) => marker));
    const rerun = recent.filter((event) => event.type === "suite.flaked" && event.branch === name);
    const commits = new Set(rerun.map(({ commit }) => commit));
    const lifted = recent.filter(
      (event) => event.type === "marker.cleared" && event.how === "flake" && markers.has(event.marker),
    );
    return {
      name,
      red_seconds: inPeriod.reduce((sum, ms) => sum + seconds(ms), 0),
      recoveries: recoveries.length,
      median_recovery_seconds: medianOf(recoveries),
      longest_recovery_seconds: recoveries.at(-1) ?? null,
      flakes: rerun.length + lifted.filter(({ commit }) => !commits.has(commit)).length,
    };
  });
}
