import { Failure } from "../../base/failure.js";
import type { Files } from "../../ports/repository.js";
import type { Api } from "./api.js";
import { type Client, GitHubError, orElse } from "./client.js";

type Content = Awaited<ReturnType<Client["rest"]["repos"]["getContent"]>>["data"];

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

    readElsewhere: (repository, path) => {
      const [owner = "", repo = ""] = repository.split("/");
      const read = api.fresh(
        `elsewhere ${repository} ${path}`,
        (where) => api.rest.repos.getContent({ ...where, owner, repo, path }),
        (content) => decoded(fileIn(content, path).content),
      );
      return orElse([403, 404], null, read);
    },
  };
}

export function fileKey(commit: string, path: string): string {
  return `file ${commit} ${path}`;
}

export async function contentAt(api: Api, commit: string, path: string): Promise<Content | null> {
  try {
    return (await api.rest.repos.getContent({ ...api.where, path, ref: commit })).data;
  } catch (error) {
    // GitHub also returns 404 for a commit it has not replicated yet. That must not count as a missing file.
    if (error instanceof GitHubError && error.status === 404 && !/No commit found/i.test(error.message)) return null;
    throw error;
  }
}

function fileIn(content: Content, path: string): { content: string; encoding: string; sha: string } {
  if (Array.isArray(content) || content.type !== "file") throw new Failure("file", `${path} is not a regular file`);
  return content;
}

function decoded(base64: string): string {
  return new TextDecoder().decode(Buffer.from(base64, "base64"));
}
