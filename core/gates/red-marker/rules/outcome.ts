import type { Marker } from "../../../ledger/events.js";

export interface MarkerState {
  head: string;
  blocking: Marker[];
  /** Markers that this change was admitted past, as their fix. */
  admitted: Marker[];
  /** The merge lands on an integration branch for which no suite is watched. */
  unwatched: boolean;
  repositoryUrl: string;
}
