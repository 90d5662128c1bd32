import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import type { Files } from "../../ports/repository.js";
import type { Api } from "./api.js";
import { type Client, orElse } from "./client.js";

type Content = Awaited<ReturnType<Client["rest"]["repos"]["getContent"]>>["data"];

const ROOT = ".";
/** GitHub cuts a folder's listing here, without saying so. */
const MAX_LISTED = 1000;
const ATTEMPTS = 3;

export function filesOf(api: Api): Files {
  const { git, repos } = api.rest;
  return {
    read: (commit, path) =>
      api.pinned(fileKey(commit, path), async () => {
        const content = await contentAt(api, commit, path);
        if (content === null) return null;
        const file = fileIn(content, path);
        // Above 1 MB the contents endpoint returns only the hash.
        const blob = file.encoding === "none" ? await git.getBlob({ ...api.where, file_sha: file.sha }) : null;
        return decoded(blob?.data.content ?? file.content);
      }),

    readElsewhere: async (repository, path) => {
      const [owner = "", repo = ""] = repository.split("/");
      const read = (): Promise<string> =>
        api.fresh("file", repos.getContent, { owner, repo, path }, (file) => decoded(fileIn(file, path).content));
      const text = await orElse([403, 404], null, read());
      if (text !== null || !path.includes("/")) return text;
      const listed = api.fresh("folder", repos.getContent, { owner, repo, path: posix.dirname(path) }, (folder) =>
        [folder].flat().map((entry) => entry.path),
      );
      return (await orElse([403, 404], null, listed))?.includes(path) ? read() : null;
    },
  };
}

/**
 * A file or folder at a commit, or null if there is none. GitHub sometimes answers 404 for a path that exists, so a
 * path counts as missing only if a listing of the same commit lacks it.
 */
async function contentAt(api: Api, commit: string, path: string): Promise<Content | null> {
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

export function fileKey(commit: string, path: string): string {
  return `file ${commit} ${path}`;
}

function fileIn(content: Content, path: string): { content: string; encoding: string; sha: string } {
  if (Array.isArray(content) || content.type !== "file")
    throw new Failure("file", `${path} is not a regular file`, "replace the folder, link or submodule with a file");
  return content;
}

function decoded(base64: string): string {
  return new TextDecoder().decode(Buffer.from(base64, "base64"));
}
