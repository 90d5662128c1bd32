import type { LastWrites } from "../core/adapters/github/ledger-store.js";
import type { ResyncState } from "../core/ports/resync-state.js";
import type { UnrecordedFailures } from "../core/ports/unrecorded-failures.js";
import type { Store } from "./store/store.js";

/** `queued` resolves once the enqueued jobs are stored. Saving fingerprints earlier could hide a lost job. */
export function resyncStateOf(store: Store, repository: string, queued: () => Promise<unknown>): ResyncState {
  return {
    recall: async () => JSON.parse((await store.read(`resync ${repository}`)).stamps ?? "{}"),
    keep: async (fingerprints) => {
      await queued();
      await store.write(`resync ${repository}`, "stamps", JSON.stringify(fingerprints));
    },
    pushFrom: async (branch, before) => (await store.read(pushKey(repository, branch, before))).after ?? null,
  };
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

export function pushKey(repository: string, branch: string, before: string): string {
  return `push ${repository} ${branch} ${before}`;
}
