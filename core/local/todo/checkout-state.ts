import { git } from "../system/git/git.js";

export interface CheckoutState {
  /** Null on a detached head. */
  branch: string | null;
  /** Null before the first commit. */
  head: string | null;
  /** As `origin/name`. */
  upstream: string | null;
  /** How many tracked files have uncommitted changes. */
  changedFiles: number;
}

/** Uses one git process, which takes no lock that the agent's own git commands could meet. */
export async function readCheckoutState(root: string): Promise<CheckoutState> {
  const status = await git(root, ["--no-optional-locks", "status", "--porcelain=v2", "--branch", "-uno"]);
  const header = (name: string): string | null => {
    const value = new RegExp(`^# branch\\.${name} (.+)$`, "m").exec(status)?.[1];
    return value === undefined || value === "(detached)" || value === "(initial)" ? null : value;
  };
  const changedFiles = status.match(/^[12u] /gm)?.length ?? 0;
  return { branch: header("head"), head: header("oid"), upstream: header("upstream"), changedFiles };
}
