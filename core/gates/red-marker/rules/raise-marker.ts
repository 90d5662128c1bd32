import { isSameName } from "../../../context/rules/check-reports.js";
import type { EventHeader, LedgerEvent, Marker } from "../../../ledger/events.js";
import type { MarkerLog } from "../../../ledger/marker-log.js";

export interface Cause {
  branch: string;
  /** Null for a marker raised by a command. Its `reason` then identifies it. */
  suite: string | null;
  reason: string;
  url: string | null;
  on_default: boolean;
}

export function markerFor(
  { branch, suite, reason }: Pick<Cause, "branch" | "suite" | "reason">,
  { open }: MarkerLog,
): Marker | undefined {
  return open.find(
    (marker) =>
      marker.branch === branch &&
      !marker.freeze &&
      (suite === null ? marker.suite === null && marker.reason === reason : isSameName(marker.suite ?? "", suite)),
  );
}

/** Raises a marker, or records a repeat if one is already open for this branch and cause. */
export function raisingEvent(cause: Cause, log: MarkerLog, header: EventHeader, latest: boolean): LedgerEvent {
  const open = markerFor(cause, log);
  if (open) return { ...header, type: "marker.repeated", marker: open.id, latest, url: cause.url };
  return { ...header, type: "marker.raised", marker: `R${log.last + 1}`, ...cause };
}
