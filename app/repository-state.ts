import type { LastWrites } from "../core/adapters/github/ledger-store.js";
import { digestOf } from "../core/base/digest.js";
import { LONGEST_LAG_MS } from "../core/base/stale-read.js";
import type { Host, KnownChange } from "../core/context/host.js";
import type { Job } from "../core/context/job.js";
import type { Repository } from "../core/ports/repository.js";
import type { ResyncState } from "../core/ports/resync-state.js";
import type { UnrecordedFailures } from "../core/ports/unrecorded-failures.js";
import type { Store } from "./store.js";

/** `queued` resolves once the enqueued jobs are stored. Saving fingerprints earlier could hide a lost job. */
export function resyncStateOf(store: Store, repository: string, queued: () => Promise<unknown>): ResyncState {
  return {
    recall: async () => JSON.parse((await store.read(`resync ${repository}`)).stamps ?? "{}"),
    keep: async (fingerprints) => {
      await queued();
      await store.write(`resync ${repository}`, "stamps", JSON.stringify(fingerprints));
    },
    pushFrom: async (branch, before) => (await store.read(`push ${repository} ${branch} ${before}`)).after ?? null,
  };
}

/** For `pushFrom`, above. */
export function keepPush(store: Store, repository: string, push: Extract<Job, { kind: "audit" }>): Promise<void> {
  return store.write(`push ${repository} ${push.branch} ${push.before}`, "after", push.after);
}

export function unrecordedFailuresOf(store: Store, repository: string): UnrecordedFailures {
  return {
    list: async () => JSON.parse((await store.read(`backlog ${repository}`)).reds ?? "[]"),
    keep: (reds) => store.write(`backlog ${repository}`, "reds", JSON.stringify(reds)),
  };
}

export function lastWritesOf(store: Store, repository: string): LastWrites {
  return {
    recall: async () => JSON.parse((await store.read(`ledger ${repository}`)).last ?? "null"),
    keep: (write) => store.write(`ledger ${repository}`, "last", JSON.stringify(write)),
  };
}

/** Changes are stored beside the queue, so that equal jobs still merge, and every replica's jobs know of them. */
export async function keepChanges(store: Store, repository: string, changes: readonly KnownChange[]): Promise<void> {
  for (const change of changes) await store.write(`changes ${repository}`, digestOf(change), JSON.stringify(change));
}

/** Wraps the host's repository so that each comment it posts becomes a known change. */
export function noteComments({ repo, now }: Pick<Host, "repo" | "now">, store: Store): Repository {
  const comment = async (number: number, body: string): Promise<number> => {
    const id = await repo.threads.comment(number, body);
    await keepChanges(store, repo.name, [{ kind: "comment", number, id, isOwn: true, at: now().getTime() }]);
    return id;
  };
  return { ...repo, threads: { ...repo.threads, comment } };
}

/** The changes that a read could still miss. Older ones are erased. */
export async function recentChanges(store: Store, repository: string, now: Date): Promise<KnownChange[]> {
  const recent: KnownChange[] = [];
  const erased: Promise<void>[] = [];
  for (const [field, json] of Object.entries(await store.read(`changes ${repository}`))) {
    const change: KnownChange = JSON.parse(json);
    if (change.at + LONGEST_LAG_MS > now.getTime()) recent.push(change);
    else erased.push(store.erase(`changes ${repository}`, field));
  }
  await Promise.all(erased);
  return recent;
}
