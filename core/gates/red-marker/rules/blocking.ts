import type { Marker } from "../../../ledger/events.js";

export interface Merge {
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
