import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { Failure } from "../../../base/failure.js";
import { changedFile } from "../../../context/rules/changed-files.js";
import type { ChangedFile } from "../../../ports/history.js";
import { git, tryGit } from "./git.js";
import { Worktree } from "./worktree.js";

/** Skip commit hooks: a round signs its own messages, and the push gate checks them. */
const AS_WRITTEN = ["--no-verify", "--cleanup=whitespace"];
/** `diff-tree` ignores the user's diff settings, which could otherwise change a fingerprint. */
const DIFF = ["diff-tree", "-r", "--no-renames", "--no-abbrev"];

/** The git operations that a round needs. A `root` parameter is the top folder of a temporary worktree. */
export class RoundGit {
  constructor(private readonly home: string) {}

  async isBranchName(name: string): Promise<boolean> {
    return (await tryGit(this.home, ["check-ref-format", "--branch", name])).stdout === `${name}\n`;
  }

  async createBranch(branch: string, commit: string): Promise<void> {
    await git(this.home, ["branch", "--no-track", branch, commit]);
  }

  /** Keeps a worktree or a branch that is already there. Gives the real path. */
  async addWorktree(path: string, branch: string, from: string): Promise<string> {
    const known = await checkoutOf(this.home, branch);
    // Git locks a worktree until its checkout is complete, so one still locked holds no work and is safe to remove.
    const isBroken = known && (known.isInitializing || !existsSync(known.path));
    if (known && !isBroken) return known.path;
    if (known) await git(this.home, ["worktree", "remove", "--force", "--force", known.path]);
    const target = (await new Worktree(this.home).resolve(`refs/heads/${branch}`))
      ? [path, branch]
      : ["--no-track", "-b", branch, path, from];
    await git(this.home, ["worktree", "add", "--quiet", ...target]);
    return realpath(path);
  }

  /** Moves a branch, and any worktree that has it checked out. Fails unless the branch is still at `from`. */
  async advance(branch: string, from: string, to: string): Promise<void> {
    const path = (await checkoutOf(this.home, branch))?.path;
    if (path === undefined || !existsSync(path)) await git(this.home, ["update-ref", `refs/heads/${branch}`, to, from]);
    else if ((await this.head(path)) === from) await git(path, ["merge", "--quiet", "--ff-only", to]);
    else throw new Failure("git", `someone moved ${branch} while this command was running`, "run the command again");
  }

  /** Makes a merge commit on the worktree's detached HEAD. Gives the paths that conflict, if it could not. */
  async merge(root: string, commit: string, message: string): Promise<string[]> {
    // A post-checkout or post-merge hook may have changed files.
    await git(root, ["reset", "--quiet", "--hard"]);
    const flags = ["--no-ff", "--commit", "--no-edit", "--no-log", "--no-rerere-autoupdate", ...AS_WRITTEN];
    const { status, stderr } = await tryGit(root, ["merge", ...flags, "-m", message, commit]);
    if (status === 0) return [];
    const conflicts = (await git(root, ["diff", "-z", "--name-only", "--diff-filter=U"])).split("\0").filter(Boolean);
    if (conflicts.length === 0) throw new Failure("git", `git merge failed: ${stderr.trim()}`);
    return conflicts;
  }

  head(root: string): Promise<string> {
    return git(root, ["rev-parse", "HEAD"]);
  }

  /** Does nothing when nothing changed. */
  async commitAll(root: string, message: string): Promise<void> {
    await git(root, ["add", "--all"]);
    // It may be a link to the checkout's own, which `node_modules/` in .gitignore does not match.
    await git(root, ["reset", "--quiet", "--", "node_modules"]);
    if ((await tryGit(root, ["diff", "--cached", "--quiet"])).status === 0) return;
    await git(root, ["commit", "--quiet", ...AS_WRITTEN, "-m", message]);
  }

  /** Whether a commit has this file or folder. */
  async has(commit: string, path: string): Promise<boolean> {
    return (await tryGit(this.home, ["cat-file", "-e", `${commit}:${path}`])).status === 0;
  }

  /** Each digest includes the file's mode, so a change of mode changes the fingerprint. */
  async files(base: string, head: string): Promise<ChangedFile[]> {
    const [raw, patch] = await Promise.all([
      git(this.home, [...DIFF, "-z", base, head]),
      git(this.home, [...DIFF, "-p", base, head]),
    ]);
    // A file that became a link has two patches under one heading.
    const patches = new Map<string, string>();
    for (const part of `\n${patch}`.split("\ndiff --git ").slice(1)) {
      const [heading = ""] = part.split("\n", 1);
      const hunks = part.indexOf("\n@@ ");
      patches.set(heading, patches.has(heading) || hunks < 0 ? "" : part.slice(hunks + 1));
    }
    const fields = raw.split("\0");
    return [...patches.values()].map((hunks, index) => {
      const [, mode, , sha = null, status] = (fields[index * 2] ?? "").split(" ");
      return changedFile({ filename: fields[index * 2 + 1] ?? "", status: `${status} ${mode}`, sha, patch: hunks });
    });
  }

  /** The merges along the first parents of `base..head`, oldest first. */
  async merges(base: string, head: string): Promise<string[]> {
    return (await git(this.home, ["rev-list", "--first-parent", "--merges", "--reverse", `${base}..${head}`, "--"]))
      .split("\n")
      .filter(Boolean);
  }

  /** Asks the remote itself. */
  async remoteTip(remote: string, branch: string): Promise<string | null> {
    const rows = (await git(this.home, ["ls-remote", "--", remote, `refs/heads/${branch}`])).split("\n");
    return rows.find((row) => row.endsWith(`\trefs/heads/${branch}`))?.split("\t")[0] ?? null;
  }

  async fetch(remote: string): Promise<void> {
    await git(this.home, ["fetch", "--quiet", "--", remote]);
  }
}

async function checkoutOf(home: string, branch: string): Promise<{ path: string; isInitializing: boolean } | null> {
  const entries = (await git(home, ["worktree", "list", "--porcelain"]))
    .split("\n\n")
    .map((entry) => entry.split("\n"));
  const lines = entries.find((entry) => entry.includes(`branch refs/heads/${branch}`));
  return lines?.[0]
    ? { path: lines[0].slice("worktree ".length), isInitializing: lines.includes("locked initializing") }
    : null;
}
