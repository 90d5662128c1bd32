import { existsSync, readdirSync, realpathSync } from "node:fs";
import { mkdir, readdir, symlink, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";

// A package manager links a workspace's own packages into `node_modules`. Another worktree that uses those links
// would test this checkout's code instead of its own.

/** The hidden entries that are needed to run a script. The others are caches, which worktrees must not share. */
const SHARED_HIDDEN = [".bin", ".yarn-state.yml"];

/** The checkout's own packages that its `node_modules` links to, by name. Each path is from `top`. */
export function workspaceLinks(top: string): Map<string, string> {
  const links = new Map<string, string>();
  const visit = (scope: string): void => {
    for (const entry of readdirSync(join(top, "node_modules", scope), { withFileTypes: true })) {
      const name = join(scope, entry.name);
      const link = join(top, "node_modules", name);
      if (!scope && name.startsWith("@") && entry.isDirectory()) visit(name);
      if (!entry.isSymbolicLink() || !existsSync(link)) continue;
      const path = relative(top, realpathSync(link));
      if (!/^\.\.(\/|$)|(^|\/)node_modules\//.test(path)) links.set(name, path);
    }
  };
  if (existsSync(join(top, "node_modules"))) visit("");
  return links;
}

/** Lets a worktree use the packages installed in the checkout at `top`, unless it has its own `node_modules`. */
export async function linkModules(top: string, worktree: string): Promise<void> {
  const [from, to] = [join(top, "node_modules"), join(worktree, "node_modules")];
  if (!existsSync(from) || existsSync(to)) return;
  const own = workspaceLinks(top);
  const linkEntries = async (scope: string): Promise<void> => {
    await mkdir(join(to, scope));
    const names = (await readdir(join(from, scope))).filter((name) => name[0] !== "." || SHARED_HIDDEN.includes(name));
    await Promise.all(names.map((name) => link(join(scope, name))));
  };
  const link = (name: string): Promise<void> => {
    if ([...own.keys()].some((known) => dirname(known) === name)) return linkEntries(name);
    const path = own.get(name);
    return symlink(path === undefined ? join(from, name) : join(worktree, path), join(to, name));
  };
  await linkEntries("");
  // The project may not ignore the folder, and a builder would then commit these links.
  await writeFile(join(to, ".gitignore"), "*\n");
}

/** A package of the worktree that Node would load from the checkout at `top`, as it does in a worktree inside it. */
export function packageLoadedFrom(top: string, worktree: string): string | null {
  if (worktree === top) return null;
  const loaded = (name: string, folder: string): string | null => {
    const link = join(folder, "node_modules", name);
    if (existsSync(link)) return realpathSync(link);
    return folder === dirname(folder) ? null : loaded(name, dirname(folder));
  };
  for (const [name, path] of workspaceLinks(top)) {
    if (existsSync(join(worktree, path)) && loaded(name, worktree) === join(top, path)) return name;
  }
  return null;
}
