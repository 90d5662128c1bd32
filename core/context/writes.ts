import type { SharedStore } from "../ledger/transact.js";
import type { Repository } from "../ports/repository.js";

export type Publishing =
  | { as: "checks"; appId: number }
  /** `url` is where a status links when its verdict has no link of its own. */
  | { as: "statuses"; url: string | null };

/** What a host may change on GitHub. */
export interface Writes {
  /** How the gates' results are posted, or null when they are not. */
  results: Publishing | null;
  /** Comments, reactions, labels and issues. */
  comments: boolean;
  /** If false, new commands still affect the verdicts, but are not stored. */
  ledger: boolean;
}

export const NO_WRITES: Writes = { results: null, comments: false, ledger: false };
export const ONLY_COMMENTS: Writes = { ...NO_WRITES, comments: true };

export function allWrites(results: Publishing): Writes {
  return { results, comments: true, ledger: true };
}

const skip = async (): Promise<void> => {};

/** Wraps `repo` so that forbidden writes do nothing, and callers need not check `writes` first. */
export function withWrites(repo: Repository, writes: Writes): { repo: Repository; writes: Writes } {
  const limited = { ...repo };
  if (!writes.results)
    limited.results = {
      ...repo.results,
      postStatus: skip,
      createCheckRun: skip,
      updateCheckRun: skip,
      rerunFailedJobs: async () => false,
    };
  const unsaved: SharedStore = { ...repo.ledger, swap: async () => "", writeTogether: undefined };
  if (!writes.ledger) limited.ledger = unsaved;
  if (!writes.comments) {
    limited.pushes = { ...repo.pushes, comment: skip };
    limited.threads = {
      ...repo.threads,
      comment: async () => 0,
      editComment: skip,
      deleteComment: skip,
      acknowledge: skip,
      addLabels: skip,
      removeLabel: skip,
      openIssue: async () => null,
      updateIssue: skip,
    };
  }
  return { repo: limited, writes };
}
