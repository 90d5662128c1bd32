import { closeSync, openSync, readSync } from "node:fs";
import type { Aliases } from "../../selection/import-graph.js";
import { pathAliases } from "../path-aliases.js";
import { git, tryGit } from "./git.js";
import { type ChangedLine, changedLinesOf, PLAIN_PATCH } from "./patch.js";

export interface Listing {
  /** Every file that exists and is not ignored. */
  files: Set<string>;
  /** The base against the working tree, with untracked and deleted files. */
  changed: string[];
}

/** One working tree of a repository. Paths are from its top. */
export interface Worktree {
  root: string;
  /** Null on a detached head. */
  branch(): Promise<string | null>;
  /** The commit that a ref names, or null. */
  resolve(ref: string): Promise<string | null>;
  mergeBase(one: string, other: string): Promise<string | null>;
  /** By full name, with the full name that a symbolic one points at. */
  branches(): Promise<{ ref: string; commit: string; target: string }[]>;
  list(base: string): Promise<Listing>;
  changedLines(base: string): Promise<ChangedLine[]>;
  /** Null for what is missing, not a file, or too large to be written by hand. */
  read(path: string): string | null;
  readAt(commit: string, path: string): Promise<string | null>;
  /** `unparsed` grows as configurations are first needed. */
  aliases(files: Iterable<string>): Promise<{ aliases: Aliases; unparsed: string[] }>;
}

const LARGEST_SOURCE = 4 * 1024 * 1024;

/** `output` is a file that the gates' own commands write, and so no part of a change. */
export function worktreeAt(root: string, output?: string): Worktree {
  const answer = async (...args: string[]): Promise<string | null> => {
    const { status, stdout } = await tryGit(root, args);
    return status === 0 ? stdout : null;
  };
  const line = async (...args: string[]): Promise<string | null> => (await answer(...args))?.trim() || null;
  const paths = async (command: string, ...args: string[]): Promise<string[]> =>
    (await git(root, [command, "-z", ...args])).split("\0").filter(Boolean);
  const untracked = async (): Promise<string[]> =>
    (await paths("ls-files", "--others", "--exclude-standard")).filter(
      (path) => path !== output && !/(^|\/)node_modules(\/|$)/.test(path),
    );
  const read = readerIn(root);

  return {
    root,
    read,
    branch: async () => (await line("symbolic-ref", "--quiet", "HEAD"))?.replace("refs/heads/", "") ?? null,
    resolve: (ref) => line("rev-parse", "--quiet", "--verify", "--end-of-options", `${ref}^{commit}`),
    mergeBase: (one, other) => line("merge-base", "--end-of-options", one, other),
    readAt: (commit, path) => answer("cat-file", "blob", `${commit}:${path}`),
    aliases: (files) => pathAliases(root, files),

    async branches() {
      const format = "--format=%(refname) %(objectname) %(symref)";
      const rows = (await git(root, ["for-each-ref", format, "refs/heads", "refs/remotes"])).split("\n");
      return rows.filter(Boolean).map((row) => {
        const [ref = "", commit = "", target = ""] = row.split(" ");
        return { ref, commit, target };
      });
    },

    async list(base): Promise<Listing> {
      const [tracked, fresh, statuses] = await Promise.all([
        paths("ls-files"),
        untracked(),
        paths("diff", "--name-status", "--no-renames", "--no-relative", base, "--"),
      ]);
      const files = new Set(tracked);
      const changed = statuses.filter((_, index) => index % 2 === 1);
      for (const [index, path] of changed.entries()) if (statuses[index * 2] === "D") files.delete(path);
      for (const path of fresh) files.add(path);
      return { files, changed: [...new Set([...changed, ...fresh])] };
    },

    async changedLines(base): Promise<ChangedLine[]> {
      const [patch, fresh] = await Promise.all([git(root, ["diff", ...PLAIN_PATCH, base, "--"]), untracked()]);
      const whole = (file: string): ChangedLine[] =>
        (read(file)?.split("\n") ?? []).map((text, index) => ({ file, line: index + 1, text, added: true }));
      return [...changedLinesOf(patch), ...fresh.flatMap(whole)];
    },
  };
}

/** Selection reads every module, so one buffer serves them all, and no file is asked for its size first. */
function readerIn(root: string): (path: string) => string | null {
  const buffer = Buffer.allocUnsafe(LARGEST_SOURCE + 1);
  return (path) => {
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
