import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import { LEDGER_ANCHOR, LEDGER_BRANCH } from "../../ledger/paths.js";
import type { LedgerTip } from "../../ports/ledger-store.js";
import type { Api } from "./api.js";
import { chargedAs, hasStatus, orElse } from "./client.js";
import { refAt } from "./refs.js";

export const LEDGER_REF = `refs/heads/${LEDGER_BRANCH}`;
const SKIP_CI = "[skip ci]";
const COMMIT =
  "mutation($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }";

type Files = ReadonlyMap<string, string>;

/** Commits the files and moves the branch. Returns null if another writer moved it first. */
export function commitLedger(api: Api, onto: LedgerTip, files: Files, message: string): Promise<string | null> {
  if (onto.kind === "at") return commitOnBranch(api, onto.commit, files, message);
  return createBranch(api, onto.kind === "deleted" ? onto.anchor : null, files, message);
}

/** One call, where REST needs three. */
async function commitOnBranch(api: Api, parent: string, files: Files, headline: string): Promise<string | null> {
  const additions = [...files].map(([path, text]) => ({ path, contents: Buffer.from(text).toString("base64") }));
  const input = {
    branch: { repositoryNameWithOwner: api.name, branchName: LEDGER_BRANCH },
    expectedHeadOid: parent,
    message: { headline, body: SKIP_CI },
    fileChanges: { additions },
  };
  const asked = api.graphql<{ createCommitOnBranch: { commit: { oid: string } } }>(COMMIT, {
    input,
    ...chargedAs("block"),
  });
  return (await orElse([409], null, asked))?.createCommitOnBranch.commit.oid ?? null;
}

/** GraphQL commits only to a branch that exists. */
async function createBranch(api: Api, parent: string | null, files: Files, message: string): Promise<string | null> {
  const { git } = api.rest;
  const where = { ...api.where, ...chargedAs("block") };
  const { data: tree } = await git.createTree({
    ...where,
    ...(parent && { base_tree: (await git.getCommit({ ...api.where, commit_sha: parent })).data.tree.sha }),
    tree: [...files].map(([path, content]) => ({ path, content, mode: "100644", type: "blob" })),
  });
  const parents = parent ? [parent] : [];
  const { data } = await git.createCommit({ ...where, message: `${message}\n\n${SKIP_CI}`, tree: tree.sha, parents });
  try {
    await git.createRef({ ...where, ref: LEDGER_REF, sha: data.sha });
    return data.sha;
  } catch (error) {
    if (!hasStatus(error, [409, 422])) throw error;
    // 422 can mean another writer won, a ruleset refused, or this is the retry of a call that succeeded.
    const head = await refAt(api, LEDGER_REF);
    if (head) return head === data.sha ? head : null;
    if (await refAt(api, posix.dirname(LEDGER_REF))) {
      const other = posix.dirname(LEDGER_BRANCH);
      const message = `git cannot create the branch ${LEDGER_BRANCH} while a branch named ${other} exists`;
      throw new Failure("github", message, `rename or delete the branch ${other}`);
    }
    if (/already exists/i.test(error.message)) return null;
    throw error;
  }
}

/**
 * The anchor is a backup ref that follows the branch, so that a deleted ledger can be restored. Updating it fails if a
 * later writer is ahead of us, or if the first writer crashed before creating it.
 */
export async function advanceAnchor(api: Api, sha: string, exists: boolean): Promise<void> {
  const { git } = api.rest;
  const move = (isUpdate: boolean): Promise<unknown> =>
    isUpdate
      ? git.updateRef({ ...api.where, ...chargedAs("free"), ref: LEDGER_ANCHOR.slice("refs/".length), sha })
      : git.createRef({ ...api.where, ...chargedAs("block"), ref: LEDGER_ANCHOR, sha });
  if (!(await orElse([404, 409, 422], null, move(exists)))) await orElse([404, 409, 422], null, move(!exists));
}
