import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import type { Api } from "./api.js";
import { type Client, orElse } from "./client.js";

export type Content = Awaited<ReturnType<Client["rest"]["repos"]["getContent"]>>["data"];

const ROOT = ".";
/** GitHub cuts a folder's listing here, without saying so. */
const MAX_LISTED = 1000;
const ATTEMPTS = 3;

/**
 * A file or folder at a commit, or null if there is none. GitHub sometimes answers 404 for a path that exists, so a
 * path counts as missing only if a listing of the same commit lacks it.
 */
export async function contentAt(api: Api, commit: string, path: string): Promise<Content | null> {
  if (isKnownToBeMissing(api, commit, path)) return null;
  for (let attempt = 0; attempt < ATTEMPTS; attempt += 1) {
    const answer = await orElse([404], null, api.rest.repos.getContent({ ...api.where, path, ref: commit }));
    if (answer) return answer.data;
    if (!(await pathsIn(api, commit, posix.dirname(path)))?.includes(path)) return null;
  }
  throw new Failure("github", `GitHub lists ${path} at ${commit}, but answered 404 when it was read`);
}

/** The paths directly in a folder: none if it is missing, and null if it is not a folder. */
export function pathsIn(api: Api, commit: string, folder: string): Promise<string[] | null> {
  return api.pinned(folderKey(commit, folder), async () => {
    // Every commit has a tree, so a 404 for it is an error.
    if (folder === ROOT)
      return (await api.rest.git.getTree({ ...api.where, tree_sha: commit })).data.tree.map(({ path }) => path);
    const content = (await contentAt(api, commit, folder)) ?? [];
    if (!Array.isArray(content)) return null;
    if (content.length >= MAX_LISTED) throw new Failure("too-large", `${folder} has more files than GitHub lists`);
    return content.map(({ path }) => path);
  });
}

/** Makes no call: it looks only at the listings already read. */
function isKnownToBeMissing(api: Api, commit: string, path: string): boolean {
  if (path === ROOT) return false;
  const folder = posix.dirname(path);
  const listed = api.recall<string[] | null>(folderKey(commit, folder));
  return listed ? !listed.includes(path) : isKnownToBeMissing(api, commit, folder);
}

export function folderKey(commit: string, folder: string): string {
  return `folder ${commit} ${folder}`;
}
