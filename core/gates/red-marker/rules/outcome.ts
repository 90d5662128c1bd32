import type { Marker } from "../../../ledger/events.js";
import type { Policies } from "../../../policy/settings.js";

export interface MarkerState {
  head: string;
  blocking: Marker[];
  /** Markers for which `/teamgate fix` has admitted this change as the fix. */
  admitted: Marker[];
  /** The merge lands on an integration branch for which no suite is watched. */
  unwatched: boolean;
  repositoryUrl: string;
}

/** `marker` is the one to link to: the first that has a tracking issue, if any has. */
export type MarkerOutcome =
  | { state: "passed"; kind: "no-marker"; marker: null }
  | { state: "passed"; kind: "admitted" | "not-enforced"; marker: Marker }
  | { state: "refused"; kind: "blocked"; marker: Marker };

export function outcomeOf({ blocking, admitted }: MarkerState, policies: Policies): MarkerOutcome {
  const markers = blocking.length > 0 ? blocking : admitted;
  const marker = markers.find(({ issue }) => issue) ?? markers[0];
  if (!marker) return { state: "passed", kind: "no-marker", marker: null };
  if (blocking.length === 0) return { state: "passed", kind: "admitted", marker };
  if (!policies["red-stops-merges"]) return { state: "passed", kind: "not-enforced", marker };
  return { state: "refused", kind: "blocked", marker };
}
