/** Written at once. More would let one branch's update crowd out other work. */
const BATCH_SIZE = 4;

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
  const batches: { rank: number; heads: string[] }[] = [];
  const seen = new Set<string>();
  for (const pull of pulls.toSorted((a, b) => rank(a) - rank(b) || b.number - a.number)) {
    if (seen.has(pull.head.sha)) continue;
    seen.add(pull.head.sha);
    const last = batches.at(-1);
    if (last?.rank === rank(pull) && last.heads.length < BATCH_SIZE) last.heads.push(pull.head.sha);
    else batches.push({ rank: rank(pull), heads: [pull.head.sha] });
  }
  return batches.map(({ heads }) => heads);
}
