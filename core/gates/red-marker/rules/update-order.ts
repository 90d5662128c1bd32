/** How many heads are updated concurrently. More would let one branch's update delay other jobs. */
const BATCH_SIZE = 4;

interface Ranked {
  number: number;
  head: { sha: string };
  draft: boolean;
  autoMerge: boolean;
}

/** The heads to update, in batches of one kind: in the merge queue, then auto-merge, then others, then drafts. */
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
