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

/** Written at once. More would let one branch's update crowd out other work. */
const WAVE = 4;

interface Ranked {
  number: number;
  head: { sha: string };
  draft: boolean;
  autoMerge: boolean;
}

/** The heads to update, a few at a time. What could merge with nobody watching is first, and no wave mixes ranks. */
export function inWaves(pulls: readonly Ranked[], queued: ReadonlySet<number>): string[][] {
  const rank = ({ number, draft, autoMerge }: Ranked): number =>
    queued.has(number) ? 0 : draft ? 3 : autoMerge ? 1 : 2;
  const waves: { rank: number; heads: string[] }[] = [];
  const seen = new Set<string>();
  for (const pull of pulls.toSorted((a, b) => rank(a) - rank(b) || b.number - a.number)) {
    if (seen.has(pull.head.sha)) continue;
    seen.add(pull.head.sha);
    const last = waves.at(-1);
    if (last?.rank === rank(pull) && last.heads.length < WAVE) last.heads.push(pull.head.sha);
    else waves.push({ rank: rank(pull), heads: [pull.head.sha] });
  }
  return waves.map(({ heads }) => heads);
}
