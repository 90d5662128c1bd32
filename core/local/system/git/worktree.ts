import { closeSync, openSync, readSync } from "node:fs";
import { git, tryGit } from "./git.js";
import { type ChangedLine, changedLinesOf, PLAIN_PATCH } from "./patch.js";

export interface Listing {
  /** Every file that exists and is not ignored. */
  files: Set<string>;
  /** The files that differ from the base, including untracked and deleted ones. */
  changed: string[];
}

/** Refs are full names, or empty when there is none. */
export interface ListedBranch {
  ref: string;
  commit: string;
  /** The ref that a symbolic one points to. */
  target: string;
  upstream: string;
  isCheckedOut: boolean;
}

const LARGEST_SOURCE = 4 * 1024 * 1024;

/**
 * One working tree of a repository. Paths are from its top.
 * `output` is a file that the gates' own commands write, and so no part of a change.
 */
export class Worktree {
  /** Null for a path that is missing, not a file, or larger than 4 MiB. */
  readonly read: (path: string) => string | null;

  constructor(
    readonly root: string,
    private readonly output?: string,
  ) {
    this.read = readerIn(root);
  }

  /** Null on a detached head. */
  async branch(): Promise<string | null> {
    return (await this.line("symbolic-ref", "--quiet", "HEAD"))?.replace("refs/heads/", "") ?? null;
  }

  /** The commit that a ref names, or null. */
  resolve(ref: string): Promise<string | null> {
    return this.line("rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`);
  }

  mergeBase(one: string, other: string): Promise<string | null> {
    return this.line("merge-base", "--end-of-options", one, other);
  }

  async isAncestor(older: string, newer: string): Promise<boolean> {
    return (await this.mergeBase(older, newer)) === older;
  }

  /** Every local and remote branch that passes these options of `git for-each-ref`. */
  async branches(...filters: string[]): Promise<ListedBranch[]> {
    const format = "--format=%(refname) %(objectname) %(symref) %(upstream) %(HEAD)";
    const rows = (await git(this.root, ["for-each-ref", format, ...filters, "refs/heads", "refs/remotes"])).split("\n");
    return rows.filter(Boolean).map((row) => {
      const [ref = "", commit = "", target = "", upstream = "", mark] = row.split(" ");
      return { ref, commit, target, upstream, isCheckedOut: mark === "*" };
    });
  }

  async list(base: string): Promise<Listing> {
    const [tracked, fresh, statuses] = await Promise.all([
      this.gitPaths("ls-files"),
      this.untracked(),
      this.gitPaths("diff", "--name-status", "--no-renames", "--no-relative", base, "--"),
    ]);
    const files = new Set(tracked);
    const changed = statuses.filter((_, index) => index % 2 === 1);
    for (const [index, path] of changed.entries()) if (statuses[index * 2] === "D") files.delete(path);
    for (const path of fresh) files.add(path);
    return { files, changed: [...new Set([...changed, ...fresh])] };
  }

  async changedLines(base: string): Promise<ChangedLine[]> {
    const [patch, fresh] = await Promise.all([git(this.root, ["diff", ...PLAIN_PATCH, base, "--"]), this.untracked()]);
    const whole = (file: string): ChangedLine[] =>
      (this.read(file)?.split("\n") ?? []).map((text, index) => ({ file, line: index + 1, text, added: true }));
    return [...changedLinesOf(patch), ...fresh.flatMap(whole)];
  }

  readAt(commit: string, path: string): Promise<string | null> {
    return this.gitOutput("cat-file", "blob", `${commit}:${path}`);
  }

  private async gitOutput(...args: string[]): Promise<string | null> {
    const { status, stdout } = await tryGit(this.root, args);
    return status === 0 ? stdout : null;
  }

  private async line(...args: string[]): Promise<string | null> {
    return (await this.gitOutput(...args))?.trim() || null;
  }

  private async gitPaths(command: string, ...args: string[]): Promise<string[]> {
    return (await git(this.root, [command, "-z", ...args])).split("\0").filter(Boolean);
  }

  private async untracked(): Promise<string[]> {
    return (await this.gitPaths("ls-files", "--others", "--exclude-standard")).filter(
      (path) => path !== this.output && !/(^|\/)node_modules(\/|$)/.test(path),
    );
  }
}

/** Selection reads every module, so one buffer serves them all, and no file is asked for its size first. */
function readerIn(root: string): (path: string) => string | null {
  let buffer: Buffer | undefined;
  return (path) => {
    buffer ??= Buffer.allocUnsafe(LARGEST_SOURCE + 1);
    let file: number | undefined;
    try {
      file = openSync(`${root}/${path}`, "r");
      const size = readSync(file, buffer);
      return size > LARGEST_SOURCE ? null : buffer.toString("utf8", 0, size);
    } catch {
      return null;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  };
}
