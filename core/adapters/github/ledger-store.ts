import { Failure } from "../../base/failure.js";
import { unique } from "../../base/lists.js";
import { LONGEST_LAG_MS } from "../../base/stale-read.js";
import { LEDGER_ANCHOR, LEDGER_BRANCH } from "../../ledger/paths.js";
import type { History } from "../../ports/history.js";
import type { LedgerStore, LedgerTip } from "../../ports/ledger-store.js";
import type { Files } from "../../ports/repository.js";
import type { Api } from "./api.js";
import { fileKey, pathsIn } from "./files.js";
import { advanceAnchor, commitLedger, LEDGER_REF } from "./ledger-commit.js";
import { refAt } from "./refs.js";

/** How many replaced commits, and how many changed paths, are remembered. */
const REMEMBERED = 100;

/** Teamgate's latest write to one ledger. */
export interface LastWrite {
  commit: string;
  at: number;
  /** The commits that it and the writes just before it replaced. Null stands for no branch. */
  replaced: (string | null)[];
}

/** Where the last write is kept. The App shares it between replicas. */
export interface LastWrites {
  recall(): Promise<LastWrite | null>;
  keep(write: LastWrite): Promise<unknown>;
}

/** What a run of our own commits changed since `base`: for each path, the commit that last wrote it. */
interface Changes {
  base: string;
  written: Record<string, string>;
}

export function ledgerStoreOf(api: Api, files: Files, history: History, shared?: LastWrites): LedgerStore {
  const lastWrites = shared ?? {
    recall: async () => api.recall<LastWrite>("last ledger write") ?? null,
    keep: async (write) => api.remember("last ledger write", write),
  };
  const recentWrite = async (): Promise<LastWrite | null> => {
    const last = await lastWrites.recall();
    return last && Date.now() - last.at < LONGEST_LAG_MS ? last : null;
  };

  // Soon after a write, a read that shows an earlier commit is taken to lag, and not to be a force push.
  const head = async (): Promise<string | null> => {
    const [read, last] = await Promise.all([refAt(api, LEDGER_REF), recentWrite()]);
    if (read) api.remember("ledger was seen", true);
    // A branch that was seen and is now missing has been deleted.
    const lags = last?.replaced.includes(read) && (read !== null || !api.recall("ledger was seen"));
    return last && lags ? last.commit : read;
  };

  const changesAt = (commit: string): Changes => api.recall(`changes ${commit}`) ?? { base: commit, written: {} };

  const noteWrite = async (
    parent: string | null,
    commit: string,
    texts: ReadonlyMap<string, string>,
  ): Promise<void> => {
    const { base, written } = changesAt(parent ?? commit);
    for (const [path, text] of texts) {
      api.remember(fileKey(commit, path), text);
      written[path] = commit;
    }
    if (Object.keys(written).length <= REMEMBERED) api.remember(`changes ${commit}`, { base, written });
    if (!parent) api.remember("ledger was seen", false);
    const replaced = [...((await recentWrite())?.replaced ?? []), parent].slice(-REMEMBERED);
    await lastWrites.keep({ commit, at: Date.now(), replaced });
  };

  return {
    head,

    afterOwnWrites: async (commit) => {
      const last = await recentWrite();
      return last?.replaced.includes(commit) ? last.commit : commit;
    },

    // A file that our own writes left alone is read at the commit before them, where it is usually cached.
    read: (commit, path) => {
      const { base, written } = changesAt(commit);
      return files.read(written[path] ?? base, path);
    },

    list: async (commit, folder) => {
      const { base, written } = changesAt(commit);
      const paths = await pathsIn(api, base, folder);
      if (!paths) throw new Failure("ledger", `${folder} on the branch ${LEDGER_BRANCH} is not a folder`);
      return unique([...paths, ...Object.keys(written).filter((path) => path.startsWith(`${folder}/`))]);
    },

    tip: async (): Promise<LedgerTip> => {
      const first = await head();
      if (first) return { kind: "at", commit: first };
      const anchor = await refAt(api, LEDGER_ANCHOR);
      if (!anchor) return { kind: "unused" };
      // Another writer may have made both since the first read.
      const second = await head();
      return second ? { kind: "at", commit: second } : { kind: "deleted", anchor };
    },

    listAll: async (commit) => {
      const tree = await history.tree(commit);
      if (!tree)
        throw new Failure(
          "ledger",
          "the ledger has more files than GitHub lists",
          `fetch the branch ${LEDGER_BRANCH}, and read its files with git`,
        );
      return tree.map(({ path }) => path);
    },

    swap: async (onto, texts, message) => {
      const commit = await commitLedger(api, onto, texts, message);
      if (commit) await noteWrite(onto.kind === "at" ? onto.commit : null, commit, texts);
      // A write whose answer was lost looks like a lost race when it is retried, and the anchor must follow it too.
      const latest = commit ?? (await head());
      if (latest) await advanceAnchor(api, latest, onto.kind !== "unused");
      return commit;
    },
  };
}
