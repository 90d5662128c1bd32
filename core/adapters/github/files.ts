import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import type { Files } from "../../ports/repository.js";
import type { Api } from "./api.js";
import { orElse } from "./client.js";
import { type Content, contentAt } from "./folders.js";

export function filesOf(api: Api): Files {
  return {
    read: (commit, path) =>
      api.pinned(fileKey(commit, path), async () => {
        const content = await contentAt(api, commit, path);
        if (content === null) return null;
        const file = fileIn(content, path);
        // Above 1 MB the contents endpoint returns only the hash.
        const blob = file.encoding === "none" ? await api.rest.git.getBlob({ ...api.where, file_sha: file.sha }) : null;
        return decoded(blob?.data.content ?? file.content);
      }),

    readElsewhere: async (repository, path) => {
      const [owner = "", repo = ""] = repository.split("/");
      const ask = <T>(wanted: string, keep: (content: Content) => T): Promise<T> =>
        api.fresh(
          `elsewhere ${repository} ${wanted}`,
          (where) => api.rest.repos.getContent({ ...where, owner, repo, path: wanted }),
          keep,
        );
      const read = (): Promise<string> => ask(path, (content) => decoded(fileIn(content, path).content));
      const text = await orElse([403, 404], null, read());
      if (text !== null || !path.includes("/")) return text;
      const listed = ask(posix.dirname(path), (folder) => [folder].flat().map((entry) => entry.path));
      return (await orElse([403, 404], null, listed))?.includes(path) ? read() : null;
    },
  };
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
