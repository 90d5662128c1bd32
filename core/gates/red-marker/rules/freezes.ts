import type { Marker } from "../../../ledger/events.js";

/** When a marker ends by itself, in milliseconds since the epoch. Infinite unless it is a freeze with a duration. */
export function endOf({ freeze }: Marker): number {
  return freeze?.until ? Date.parse(freeze.until) : Number.POSITIVE_INFINITY;
}

export function hasEnded(marker: Marker, now: Date): boolean {
  return endOf(marker) <= now.getTime();
}

/** If a branch's markers are all freezes, the one that lasts longest. A branch that is also red counts as red. */
export function lastingFreeze(markers: readonly Marker[]): Marker | undefined {
  if (!markers.every(({ freeze }) => freeze)) return undefined;
  return markers.toSorted((a, b) => endOf(b) - endOf(a) || 0)[0];
}
