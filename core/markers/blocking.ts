import type { Marker } from "../ledger/events.js";
import { matcherOf } from "../review/review-line.js";
import type { Settings } from "../team/settings.js";

export interface Merge {
  head: { branch: string; isFork: boolean };
  /** The branch it lands on. */
  trunk: string;
}

export function integrationMatcher({ integration }: Settings, defaultBranch: string): (branch: string) => boolean {
  return integration ? matcherOf(integration) : (branch) => branch === defaultBranch;
}

/** A marker stops merges out of its branch, and into it when that is an integration branch. */
export function isStoppedBy(branch: string, merge: Merge, isIntegration: (branch: string) => boolean): boolean {
  return (!merge.head.isFork && merge.head.branch === branch) || (merge.trunk === branch && isIntegration(branch));
}

export function markersOn(merge: Merge, open: readonly Marker[], isIntegration: (branch: string) => boolean): Marker[] {
  return open.filter(({ branch }) => isStoppedBy(branch, merge, isIntegration));
}

/** What could merge with nobody watching is updated first. */
export function byUrgency<P extends { number: number; draft: boolean; autoMerge: boolean }>(
  pulls: readonly P[],
  queued: ReadonlySet<number>,
): P[] {
  const rank = ({ number, draft, autoMerge }: P): number => (queued.has(number) ? 0 : autoMerge ? 1 : draft ? 3 : 2);
  return pulls.toSorted((a, b) => rank(a) - rank(b) || b.number - a.number);
}
