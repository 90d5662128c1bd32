import type { Retry } from "../../../../schema/generated/ledger-event.js";
import type { Marker } from "../../../ledger/events.js";
import type { Evidence } from "./suite-evidence.js";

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
