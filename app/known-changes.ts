import { digestOf } from "../core/base/digest.js";
import { LONGEST_LAG_MS } from "../core/base/stale-read.js";
import type { KnownChange } from "../core/context/host.js";
import type { Store } from "./store/store.js";

/** Changes are stored beside the queue, so that equal jobs still merge, and every replica's jobs know of them. */
export async function keepChanges(store: Store, repository: string, changes: readonly KnownChange[]): Promise<void> {
  for (const change of changes) await store.write(`changes ${repository}`, digestOf(change), JSON.stringify(change));
}

/** The changes that a read could still miss. Older ones are erased. */
export async function recentChanges(store: Store, repository: string, now: Date): Promise<KnownChange[]> {
  const key = `changes ${repository}`;
  const stored = Object.entries(await store.read(key)).map(([field, json]): [string, KnownChange] => [
    field,
    JSON.parse(json),
  ]);
  const isRecent = ({ at }: KnownChange): boolean => at + LONGEST_LAG_MS > now.getTime();
  await Promise.all(stored.filter(([, change]) => !isRecent(change)).map(([field]) => store.erase(key, field)));
  return stored.map(([, change]) => change).filter(isRecent);
}
