import { basename, dirname } from "node:path";
import { tryGit } from "./git.js";

export interface Checkout {
  /** The top of this worktree. */
  root: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** The top of the main checkout; `root` unless this is a linked worktree. */
  mainRoot: string;
}

export async function findCheckout(cwd: string): Promise<Checkout | null> {
  const asked = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const { status, stdout } = await tryGit(cwd, asked);
  const [root, commonDir] = stdout.split("\n");
  if (status !== 0 || !root || !commonDir) return null;
  return { root, commonDir, mainRoot: basename(commonDir) === ".git" ? dirname(commonDir) : root };
}
