import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import { LEDGER_ANCHOR, LEDGER_BRANCH, MARKERS_FOLDER } from "../../ledger/paths.js";
import type { History } from "../../ports/history.js";
import type { LedgerStore, LedgerTip } from "../../ports/ledger-store.js";
import type { Files } from "../../ports/repository.js";
import type { Api } from "./api.js";
import { GitHubError, orElse } from "./client.js";
import { contentAt, fileKey } from "./files.js";

const BRANCH = `refs/heads/${LEDGER_BRANCH}`;

export function ledgerStoreOf(api: Api, files: Files, history: History): LedgerStore {
  const head = (): Promise<string | null> => refAt(api, BRANCH);
  // Every job reads the markers, and few writes change them. After our own write that did not, reuse the cache.
  const sameAt = (commit: string, path: string): string =>
    (isMarkers(path) && api.recall<string>(`same markers ${commit}`)) || commit;
  return {
    head,
    read: (commit, path) => files.read(sameAt(commit, path), path),

    tip: async (): Promise<LedgerTip> => {
      const first = await head();
      if (first) return { kind: "at", commit: first };
      const anchor = await refAt(api, LEDGER_ANCHOR);
      if (!anchor) return { kind: "unused" };
      // Another writer may have made both since the first read.
      const second = await head();
      return second ? { kind: "at", commit: second } : { kind: "deleted", anchor };
    },

    list: (commit, folder) =>
      api.pinned(`folder ${sameAt(commit, folder)} ${folder}`, async () => {
        const content = await contentAt(api, commit, folder);
        if (content !== null && !Array.isArray(content)) throw new Failure("ledger", `${folder} is not a folder`);
        return (content ?? []).map(({ path }) => path);
      }),

    listAll: async (commit) => {
      const tree = await history.tree(commit);
      if (!tree) throw new Failure("ledger", "the ledger has more files than GitHub lists", `clone ${LEDGER_BRANCH}`);
      return tree.map(({ path }) => path);
    },

    swap: async (onto, written, message) => {
      const parent = onto.kind === "unused" ? null : onto.kind === "at" ? onto.commit : onto.anchor;
      const commit = await commitOn(api, parent, written, `${message}\n\n[skip ci]`);
      if (!(await moveBranch(api, onto.kind === "at" ? onto.commit : null, commit))) return null;
      await advanceAnchor(api, commit, onto.kind !== "unused");
      for (const [path, text] of written) api.remember(fileKey(commit, path), text);
      if (parent && ![...written.keys()].some(isMarkers))
        api.remember(`same markers ${commit}`, sameAt(parent, MARKERS_FOLDER));
      return commit;
    },
  };
}

function isMarkers(path: string): boolean {
  return path.split("/")[0] === MARKERS_FOLDER;
}

/** Lists matching refs, because `getRef` returns 404 for a missing one, and a 404 costs quota. */
function refAt(api: Api, ref: string): Promise<string | null> {
  return api.fresh(
    ref,
    (where) => api.rest.git.listMatchingRefs({ ...where, ref: ref.slice("refs/".length) }),
    (refs) => refs.find((found) => found.ref === ref)?.object.sha ?? null,
  );
}

async function commitOn(
  api: Api,
  parent: string | null,
  files: ReadonlyMap<string, string>,
  message: string,
): Promise<string> {
  const { git } = api.rest;
  const treeOf = (commit_sha: string): Promise<string> =>
    api.pinned(`tree of ${commit_sha}`, async () => (await git.getCommit({ ...api.where, commit_sha })).data.tree.sha);
  const { data: tree } = await git.createTree({
    ...api.where,
    ...(parent && { base_tree: await treeOf(parent) }),
    tree: [...files].map(([path, content]) => ({ path, content, mode: "100644", type: "blob" })),
  });
  const { data: commit } = await git.createCommit({
    ...api.where,
    message,
    tree: tree.sha,
    parents: parent ? [parent] : [],
  });
  api.remember(`tree of ${commit.sha}`, tree.sha);
  return commit.sha;
}

/** Returns false if another writer moved the branch first. */
async function moveBranch(api: Api, from: string | null, to: string): Promise<boolean> {
  try {
    await moveRef(api, BRANCH, to, from !== null);
    return true;
  } catch (error) {
    if (!(error instanceof GitHubError) || ![409, 422].includes(error.status)) throw error;
    if (/fast.forward/i.test(error.message)) return false;
    // 422 can mean another writer won, a ruleset refused, or this is the retry of a call that succeeded.
    const head = await refAt(api, BRANCH);
    if (head !== from) return head === to;
    if (from === null && (await refAt(api, posix.dirname(BRANCH)))) {
      const repair = `rename or delete the branch ${posix.dirname(LEDGER_BRANCH)}`;
      throw new Failure("github", `git cannot create ${LEDGER_BRANCH} beside a branch named like its folder`, repair);
    }
    throw error;
  }
}

async function moveRef(api: Api, ref: string, sha: string, exists: boolean): Promise<void> {
  if (exists) await api.rest.git.updateRef({ ...api.where, ref: ref.slice("refs/".length), sha, force: false });
  else await api.rest.git.createRef({ ...api.where, ref, sha });
}

/**
 * The anchor is a backup ref that follows the branch, so that a deleted ledger can be restored. Updating it fails if a
 * later writer is ahead of us, or if the first writer crashed before creating it.
 */
async function advanceAnchor(api: Api, commit: string, exists: boolean): Promise<void> {
  const refused = await orElse([404, 409, 422], true, moveRef(api, LEDGER_ANCHOR, commit, exists));
  if (refused) await orElse([404, 409, 422], null, moveRef(api, LEDGER_ANCHOR, commit, !exists));
}
