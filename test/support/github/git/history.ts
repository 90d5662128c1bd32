import { LRUCache } from "lru-cache";
import type { Commit, ObjectStore } from "./object-store.js";

type Divergence = { ahead: Commit[]; behind: number; mergeBase?: string };
const [BASE, HEAD, SHARED] = [1, 2, 3];

// Paging through one long comparison would otherwise walk it once for every page.
const recent = new WeakMap<ObjectStore, LRUCache<string, Divergence>>();

/** `git log base..head`, oldest first, with the merge base. Without a base, all of head's history. */
export function diverge(git: ObjectStore, base: string | undefined, head: string) {
  const cache = recent.get(git) ?? new LRUCache<string, Divergence>({ max: 8 });
  const result = cache.get(`${base}..${head}`) ?? walk(git, base, head);
  recent.set(git, cache.set(`${base}..${head}`, result));
  return result;
}

export function contains(git: ObjectStore, tip: string, sha: string) {
  const target = git.commit(sha);
  const forks = new Set([tip]);
  for (const start of forks) {
    // Only merges are remembered, so a long straight branch costs one look-up a commit.
    let commit: Commit | undefined = git.commit(start);
    while (commit && commit.generation > target.generation && commit.parents.length === 1)
      commit = git.commits.get(commit.parents[0] ?? "");
    if (commit === target) return true;
    if (commit && commit.generation > target.generation) for (const parent of commit.parents) forks.add(parent);
  }
  return false;
}

function walk(git: ObjectStore, base: string | undefined, head: string) {
  const result: Divergence = { ahead: [], behind: 0 };
  const frontier = new Map<Commit, number>();
  const reach = (sha: string, side: number) =>
    frontier.set(git.commit(sha), side | (frontier.get(git.commit(sha)) ?? 0));
  if (base) reach(base, BASE);
  reach(head, HEAD);
  while (frontier.size > 0) {
    const open = [...frontier];
    const [commit, side] = open.reduce((a, b) => (b[0].generation > a[0].generation ? b : a));
    if (side === SHARED) result.mergeBase ??= commit.sha;
    if (open.every(([, each]) => each === SHARED)) break;
    if (side === HEAD) result.ahead.push(commit);
    if (side === BASE) result.behind++;
    frontier.delete(commit);
    for (const parent of commit.parents) reach(parent, side);
  }
  result.ahead.reverse();
  return result;
}
