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
import { git, tryGit } from "./git.js";
import { type ChangedLine, changedLinesOf, newPathsOf, PLAIN_PATCH } from "./patch.js";
import { Worktree } from "./worktree.js";

export interface CommitText {
  commit: string;
  message: string;
  /** Lines that this commit adds, and that none of its parents has. A new file's name is its line 0. */
  added: ChangedLine[];
}

const COMMITS_PER_CALL = 50;
const CONFIG_TRIES = 20;
const CONFIG_RETRY_MS = 50;
/** NUL is a safe separator: no line of a patch can start with one, and no message can hold one. */
const LOG_FORMAT = ["--no-walk=unsorted", "--root", "-c", "--raw", "--format=%n%x00%H%n%B%x00"];
const AS_STORED = ["--no-show-signature", "--no-notes", "--encoding=UTF-8"];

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

  /** The message and added lines of each commit that is reachable from `tip` but not from `known`, oldest first. */
  async *textsOf(known: readonly string[], tip: string): AsyncIterable<CommitText> {
    const listed = await this.gitWithoutReplacements("rev-list", "--reverse", tip, "--not", ...known, "--");
    const commits = listed.split("\n").filter(Boolean);
    for (let at = 0; at < commits.length; at += COMMITS_PER_CALL) {
      const log = await this.gitWithoutReplacements(
        "log",
        ...LOG_FORMAT,
        ...AS_STORED,
        ...PLAIN_PATCH,
        ...commits.slice(at, at + COMMITS_PER_CALL),
        "--",
      );
      for (const entry of log.split(/\n\0(?=[0-9a-f]{40,}\n)/).slice(1)) {
        const [hashEnd, messageEnd] = [entry.indexOf("\n"), entry.indexOf("\0")];
        const patch = entry.slice(messageEnd + 1);
        const names = newPathsOf(patch).map((file) => ({ file, line: 0, text: file, added: true }));
        const added = [...names, ...changedLinesOf(patch).filter((line) => line.added)];
        yield { commit: entry.slice(0, hashEnd), message: entry.slice(hashEnd + 1, messageEnd), added };
      }
    }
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

  // Ignore `git replace` refs, because a push sends the original commits.
  private gitWithoutReplacements(...args: string[]): Promise<string> {
    return this.gitInCommonDir("--no-replace-objects", ...args);
  }
}
