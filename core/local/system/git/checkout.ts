import { basename, dirname } from "node:path";
import { Failure } from "../../../base/failure.js";
import { tryGit } from "./git.js";

export interface Checkout {
  /** The top of this worktree. */
  root: string;
  /** The git directory that all worktrees share. */
  commonDir: string;
  /** The top of the main checkout; `root` unless this is a linked worktree. */
  mainRoot: string;
}

/** Null outside a repository. Any other git error, such as a folder owned by another user, throws a `Failure`. */
export async function findCheckout(cwd: string): Promise<Checkout | null> {
  const asked = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  // Git exits 128 for every error, so ask for its messages in English to tell them apart.
  const { status, stdout, stderr } = await tryGit(cwd, asked, { ...process.env, LC_ALL: "C" });
  if (/not a git repository \(or any|must be run in a work tree/.test(stderr)) return null;
  const [root, commonDir] = stdout.split("\n");
  if (status !== 0 || !root || !commonDir) throw new Failure("git", `git cannot read this checkout: ${stderr.trim()}`);
  if (root.startsWith("--"))
    throw new Failure("git", "the installed git is too old for Teamgate", "install git 2.31 or later");
  return { root, commonDir, mainRoot: basename(commonDir) === ".git" ? dirname(commonDir) : root };
}
