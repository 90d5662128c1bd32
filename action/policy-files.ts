import { posix } from "node:path";
import type { Api } from "../core/adapters/github/api.js";
import { attempt, Failure } from "../core/base/failure.js";
import { onceEach } from "../core/base/once.js";
import { POLICY_PATHS } from "../core/policy/policy.js";
import type { Files } from "../core/ports/repository.js";

const REGULAR_FILE = 0o100644;

// Only a folder's entries tell a file from a symbolic link.
const QUERY = `query PolicyFiles($owner: String!, $repo: String!, $commit: GitObjectID!, $agents: String!, $github: String!) {
  repository(owner: $owner, name: $repo) {
    commit: object(oid: $commit) { oid }
    agents: object(expression: $agents) { ...Folder }
    github: object(expression: $github) { ...Folder }
  }
}
fragment Folder on Tree { entries { name mode object { ... on Blob { text byteSize } } } }`;

interface Folder {
  entries?: { name: string; mode: number; object: { text?: string | null; byteSize?: number } | null }[];
}
type Answer = Record<string, Folder | null>;

/** A run has no cache, and the policy would take five calls. This takes one, and leaves anything unusual to `files`. */
export function withPolicyInOneCall(api: Api, files: Files): Files {
  const foldersAt = onceEach((commit: string) => {
    const variables = { commit, agents: `${commit}:.agents`, github: `${commit}:.github` };
    return attempt(() => api.queryRepository<Answer>(QUERY, variables));
  });
  const read = async (commit: string, path: string): Promise<string | null> => {
    const answer = POLICY_PATHS.includes(path) && (await foldersAt(commit));
    if (!answer || answer instanceof Failure || !answer.commit) return files.read(commit, path);
    const folder = answer[posix.dirname(path).slice(1)];
    const entry = folder?.entries?.find(({ name }) => name === posix.basename(path));
    if (folder === null || (folder?.entries && !entry)) return null;
    const { text, byteSize } = entry?.object ?? {};
    const isWhole = entry?.mode === REGULAR_FILE && typeof text === "string" && Buffer.byteLength(text) === byteSize;
    return isWhole ? text.replace(/^\uFEFF/, "") : files.read(commit, path);
  };
  return { ...files, read };
}
