import { Failure } from "../../base/failure.js";
import { type Api, PAGE } from "./api.js";
import { GitHubError } from "./client.js";

/** How far the history is read when GitHub cannot compare two commits. */
const MAX_PAGES = 10;

/** Whether `commit` is an ancestor of `descendant`. Throws a 404 if they share no history or one does not exist. */
export async function isAncestor(api: Api, commit: string, descendant: string): Promise<boolean> {
  try {
    const basehead = `${commit}...${descendant}`;
    const { data } = await api.rest.repos.compareCommitsWithBasehead({ ...api.where, basehead, per_page: 1 });
    return data.behind_by === 0;
  } catch (error) {
    // A comparison includes the diff, and GitHub gives up on a huge one.
    if (!(error instanceof GitHubError) || (error.status < 500 && error.status !== 422)) throw error;
    return searchHistory(api, commit, descendant);
  }
}

/** Follows parents from `descendant`. A path ends at an ancestor of `commit`, as nothing behind one can be `commit`. */
async function searchHistory(api: Api, commit: string, descendant: string): Promise<boolean> {
  const parentsOf = new Map<string, string[]>();
  const hashesOf = (commits: { sha: string }[]): string[] => commits.map(({ sha }) => sha);
  const readPage = async (sha: string, page: number): Promise<string[]> => {
    const { data } = await api.rest.repos.listCommits({ ...api.where, sha, per_page: PAGE, page });
    for (const listed of data) parentsOf.set(listed.sha, hashesOf(listed.parents));
    return hashesOf(data);
  };

  const older = new Set<string>();
  for (let page = 1; page <= MAX_PAGES; page += 1) {
    for (const sha of await readPage(commit, page)) older.add(sha);
    await readPage(descendant, page);
    const reached = new Set([descendant]);
    for (const sha of reached) if (!older.has(sha)) for (const parent of parentsOf.get(sha) ?? []) reached.add(parent);
    if (reached.has(commit)) return true;
    if ([...reached].every((sha) => parentsOf.has(sha))) return false;
  }
  throw new Failure(
    "github",
    `GitHub cannot compare ${commit} with ${descendant}, and they are over ${MAX_PAGES * PAGE} commits apart`,
  );
}
