import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { readText } from "../core/adapters/read-text.js";
import { dig } from "../core/base/documents/conform.js";
import { parseSource, type Source } from "../core/local/init/rules/source.js";
import { tryGit } from "../core/local/system/git/git.js";
import { packageRoot } from "./shipped.js";

/** The repository that this copy came from. Git is asked first, as a fork's package.json may name the original. */
export async function installedSource(root: string = packageRoot()): Promise<Source | null> {
  // npm records here what it installed into node_modules, and from which commit.
  const installed = await readJson(join(root, "../.package-lock.json"));
  const repository = dig(await readJson(join(root, "package.json")), "repository");
  return (
    (await cloneSource(root)) ??
    sourceIn(dig(installed, "packages", `node_modules/${basename(root)}`, "resolved")) ??
    sourceIn(dig(repository, "url") ?? repository)
  );
}

async function cloneSource(root: string): Promise<Source | null> {
  // Inside node_modules, git would answer for the user's own repository.
  if (!existsSync(join(root, ".git"))) return null;
  const ask = async (...args: string[]): Promise<string> => (await tryGit(root, args)).stdout.trim();
  const source = sourceIn(await ask("config", "--get", "remote.origin.url"));
  // The repository may have no release tag, and a runner cannot fetch a commit that was never pushed.
  const pushed = source && (await ask("merge-base", "HEAD", "refs/remotes/origin/HEAD"));
  return source && { ...source, ref: pushed || null };
}

function sourceIn(address: unknown): Source | null {
  return typeof address === "string" ? parseSource(address) : null;
}

async function readJson(path: string): Promise<unknown> {
  const text = await readText(path);
  return text && JSON.parse(text);
}
