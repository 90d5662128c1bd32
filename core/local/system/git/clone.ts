import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, realpath, rmdir, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { linkModules, workspaceLinks } from "../node-modules.js";
import type { Notes } from "../notes.js";
import type { Checkout } from "./checkout.js";
import { AS_STORED } from "./commit-texts.js";
import { git, tryGit } from "./git.js";
import { Worktree } from "./worktree.js";

const CONFIG_TRIES = 20;
const CONFIG_RETRY_MS = 50;

/**
 * The git operations that the local checks need beyond reading one worktree. They run in the common git directory where
 * possible, because a sweep may outlive the worktree that queued it.
 */
export class Clone {
  constructor(
    private readonly checkout: Checkout,
    private readonly notes: Notes,
  ) {}

  subjectOf(commit: string): Promise<string> {
    return this.gitInCommonDir("log", "-1", "--format=%s", ...AS_STORED, commit, "--");
  }

  /** Creates a detached worktree. Hold a lock on `name`, since any earlier worktree of that name is removed first. */
  async checkOut(name: string, commit: string, borrowModules: boolean): Promise<Worktree> {
    await this.discard(name);
    // Keep it out of the notes folder, because test runners skip every path with `.git` in it.
    const path = await realpath(await mkdtemp(join(tmpdir(), "teamgate-")));
    await this.notes.write(`worktrees/${name}`, `${path}\n`);
    await this.gitInCommonDir("worktree", "add", "--quiet", "--detach", path, commit);
    const { root, mainRoot } = this.checkout;
    const top = [root, mainRoot].find((folder) => existsSync(join(folder, "node_modules")));
    const link = join(path, "node_modules");
    if (borrowModules && top && !existsSync(link))
      await (workspaceLinks(top).size > 0 ? linkModules(top, path) : symlink(join(top, "node_modules"), link));
    return new Worktree(path);
  }

  async discard(name: string): Promise<void> {
    const path = (await this.notes.read(`worktrees/${name}`))?.trimEnd();
    if (!path) return;
    // If `git worktree add` never finished, git refuses to remove the folder, which is then empty.
    await this.gitInCommonDir("worktree", "remove", "--force", "--force", path).catch(() =>
      rmdir(path).catch(() => {}),
    );
    await this.notes.remove(`worktrees/${name}`);
  }

  /** The remote that a plain `git push` would use for this branch. */
  async remoteOf(branch: string): Promise<string> {
    for (const key of [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`]) {
      const remote = (await tryGit(this.checkout.root, ["config", "--get", key])).stdout.trim();
      if (remote && remote !== ".") return remote;
    }
    return "origin";
  }

  /** Gives git's exit code. `checked` tells a pre-push hook that this commit has just passed. */
  async push(args: readonly string[], checked: string): Promise<number> {
    // Git keeps the terminal, to ask for a password. Its output goes to stderr, since stdout may be JSON.
    const env = { ...process.env, TEAMGATE_CHECKED: checked };
    const child = spawn("git", ["push", ...args], { cwd: this.checkout.root, env, stdio: ["inherit", 2, 2] });
    await once(child, "exit");
    return child.exitCode ?? 1;
  }

  async setUpstream(branch: string, remote: string, ref: string): Promise<void> {
    await this.setConfig(`branch.${branch}.remote`, remote);
    await this.setConfig(`branch.${branch}.merge`, ref);
  }

  /** All worktrees share one configuration file, and git fails at once if another process has locked it. */
  private async setConfig(key: string, value: string, triesLeft = CONFIG_TRIES): Promise<void> {
    try {
      await git(this.checkout.root, ["config", key, value]);
    } catch (error) {
      if (triesLeft === 1) throw error;
      await sleep(CONFIG_RETRY_MS);
      await this.setConfig(key, value, triesLeft - 1);
    }
  }

  private gitInCommonDir(...args: string[]): Promise<string> {
    return git(this.checkout.commonDir, args);
  }
}
