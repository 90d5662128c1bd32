import { posix } from "node:path";
import { DIRECTORY, type Entry } from "../git/object-store.js";
import { route } from "../http/route.js";
import { found, refuse } from "../model/refusal.js";
import { type Repo, resolve } from "../model/state.js";

const MEGABYTE = 1024 * 1024;
const SYMLINK = "120000";
const TYPES: Record<string, string> = { [DIRECTORY]: "dir", [SYMLINK]: "symlink" };

export const base64 = (content: Buffer) => content.toString("base64").replace(/.{1,60}/g, "$&\n");

function entryJson({ git }: Repo, path: string, { mode, sha }: Entry) {
  return { type: TYPES[mode] ?? "file", name: posix.basename(path), path, sha, size: git.blobs.get(sha)?.length ?? 0 };
}

/** A link to an ordinary file answers as that file. */
function follow({ git }: Repo, tree: string, path: string) {
  const entry = found(git.entry(tree, path));
  const target = entry.mode === SYMLINK && git.entry(tree, posix.join(posix.dirname(path), `${git.blob(entry.sha)}`));
  return target && !TYPES[target.mode] ? target : entry;
}

export const contentRoutes = [
  route("GET ~/contents/{path}", "contents:read", ({ repo, params: { path }, query: { ref = "HEAD" }, accept }) => {
    const { tree } = repo.git.commit(found(resolve(repo, ref), `No commit found for the ref ${ref}`));
    const entry = follow(repo, tree, path);
    const json = entryJson(repo, path, entry);
    const asObject = accept.includes(".object");
    if (entry.mode === DIRECTORY) {
      const entries = [...repo.git.tree(entry.sha)]
        .slice(0, 1000)
        .map(([name, each]) => entryJson(repo, posix.join(path, name), each));
      return asObject ? Buffer.from(JSON.stringify({ ...json, entries })) : entries;
    }
    const content = repo.git.blob(entry.sha);
    if (content.length > 100 * MEGABYTE) refuse(403, "This API returns blobs up to 100 MB in size.");
    if (accept.includes(".raw")) return content;
    if (entry.mode === SYMLINK) return { ...json, target: `${content}` };
    return content.length > MEGABYTE
      ? { ...json, encoding: "none", content: "" }
      : { ...json, encoding: "base64", content: base64(content) };
  }),
];
