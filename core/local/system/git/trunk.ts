import { tryGit } from "./git.js";

export interface Trunk {
  branch: string;
  /** Its newest commit that this checkout holds. A topic branch's own commits may be squashed away. */
  commit: string | null;
}

/** The default branch, as far as a clone can tell without asking its remote. */
export async function findTrunk(cwd: string): Promise<Trunk> {
  const ask = async (...args: string[]): Promise<string> => (await tryGit(cwd, args)).stdout.trim();
  const current = (await ask("symbolic-ref", "--quiet", "HEAD")).replace("refs/heads/", "");
  const remote = (await ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD")).replace("refs/remotes/origin/", "");
  const usual = (await ask("for-each-ref", "--format=%(refname)", "refs/heads/main", "refs/heads/master")).match(
    /(?<=^refs\/heads\/)\w+$/m,
  )?.[0];
  const branch = remote || usual || current || "main";
  const base =
    branch === current ? "" : await ask("merge-base", "HEAD", `refs/${remote ? "remotes/origin" : "heads"}/${branch}`);
  return { branch, commit: base || (await ask("rev-parse", "--verify", "--quiet", "HEAD")) || null };
}
