import type { Retry } from "../../../../schema/generated/ledger-event.js";
import { isSameName } from "../../../context/rules/check-reports.js";
import type { EventHeader, LedgerEvent, Marker } from "../../../ledger/events.js";
import type { MarkerLog } from "../../../ledger/marker-log.js";
import type { Evidence } from "./suite-evidence.js";

interface Merge {
  head: { branch: string; isFork: boolean };
  /** The branch it lands on. */
  trunk: string;
}

/** A marker stops merges out of its branch, and into it when that is an integration branch. */
export function isStoppedBy(branch: string, merge: Merge, isIntegration: (branch: string) => boolean): boolean {
  return (!merge.head.isFork && merge.head.branch === branch) || (merge.trunk === branch && isIntegration(branch));
}

export function markersOn(merge: Merge, open: readonly Marker[], isIntegration: (branch: string) => boolean): Marker[] {
  return open.filter(({ branch }) => isStoppedBy(branch, merge, isIntegration));
}

interface Cause {
  branch: string;
  /** Null for a marker raised by a command. Its `reason` then identifies it. */
  suite: string | null;
  reason: string;
  url: string | null;
  on_default: boolean;
}

/** The open marker with the same cause. A freeze has none. */
export function markerFor(
  cause: Pick<Cause, "branch" | "suite"> & { reason?: string },
  { open }: MarkerLog,
): Marker | undefined {
  const hasSameCause = ({ suite, reason }: Marker): boolean =>
    cause.suite === null ? suite === null && reason === cause.reason : isSameName(suite ?? "", cause.suite);
  return open.find((marker) => marker.branch === cause.branch && !marker.freeze && hasSameCause(marker));
}

/** Raises a marker, or records a repeat if one is already open for this branch and cause. */
export function raisingEvent(cause: Cause, log: MarkerLog, header: EventHeader, latest: boolean): LedgerEvent {
  const open = markerFor(cause, log);
  if (open) return { ...header, type: "marker.repeated", marker: open.id, latest, url: cause.url };
  return { ...header, type: "marker.raised", marker: `R${log.last + 1}`, ...cause };
}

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

/** How long after a failure its re-run may take to pass. */
export const RETRY_WAIT_MINUTES = 60;

export function deadlineOf({ since }: Retry): Date {
  return new Date(Date.parse(since) + RETRY_WAIT_MINUTES * 60_000);
}

/**
 * The workflow run to re-run for a failure, if it has attempts left. `open` is the suite's open marker: once that has a
 * failure that stands, no re-run can lift it.
 */
export function runToRetry({ run }: Evidence, open: Marker | undefined, retries: number): Evidence["run"] {
  return run && run.attempt <= retries && (!open || open.retrying) ? run : undefined;
}

export function awaitsRetryOn(marker: Marker | undefined, commit: string): boolean {
  return marker?.retrying?.some((retry) => retry.commit === commit) ?? false;
}
