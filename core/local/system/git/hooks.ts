import { chmod, lstat, mkdir, readlink, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readText } from "../../../adapters/read-text.js";
import { Failure } from "../../../base/failure.js";
import { hasProgram } from "../has-program.js";
import type { Checkout } from "./checkout.js";
import { git } from "./git.js";
import { callOf, type HookName, HUSKY_WORKTREE_LINES, hookScript, KEPT, type Launch, MARK } from "./hook-scripts.js";
import { addToLefthook, findLefthook, type Lefthook } from "./lefthook.js";

export interface HookPlace {
  /** The file that git runs. */
  entry: string;
  /** Where Teamgate's script belongs: `entry`, unless Husky or lefthook owns that file. */
  path: string;
  isHusky: boolean;
  lefthook: Lefthook | null;
}

export interface InstalledHook {
  path: string;
  /** The hook that was there before. */
  kept: string | null;
  /** What the user still has to do. */
  notes: string[];
}

export async function placeOfHook(root: string, name: HookName): Promise<HookPlace> {
  const folder = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  const entry = join(folder, name);
  // Husky rewrites its own folder at every npm install, and runs the scripts one level up.
  const isHusky = basename(folder) === "_" && basename(dirname(folder)) === ".husky";
  const lefthook = isHusky ? null : await findLefthook(root, name);
  return { entry, path: lefthook?.script ?? (isHusky ? join(dirname(folder), name) : entry), isHusky, lefthook };
}

/** The command that Husky or lefthook still needs before git runs their scripts in this worktree, if any. */
export async function missingSetUp({ entry, isHusky, lefthook }: HookPlace): Promise<string | null> {
  if (isHusky) return (await hasProgram(entry)) ? null : "npx husky";
  return lefthook && !(await readText(entry, "threw"))?.includes("lefthook") ? "lefthook install" : null;
}

/** Installing again only rewrites the script. */
export async function installHook(checkout: Checkout, name: HookName, launch: Launch): Promise<InstalledHook> {
  const { root, mainRoot, commonDir } = checkout;
  const place = await placeOfHook(root, name);
  const { path, isHusky, lefthook } = place;
  const isUnder = (folder: string): boolean => path.startsWith(`${folder}/`);
  const isShared = ![root, mainRoot, commonDir].some(isUnder);
  const mayBeCommitted = !isShared && !isUnder(commonDir);
  await mkdir(dirname(path), { recursive: true });
  const kept = await keepEarlier(path);

  if (mayBeCommitted) {
    await git(root, ["config", "teamgate.node", launch[0]]);
    await git(root, ["config", "teamgate.cli", launch[1]]);
  }
  const earlier = callOf(kept && (await readText(kept, "threw")), isHusky);
  await writeFile(path, hookScript({ name, launch: mayBeCommitted ? null : launch, earlier, isShared }));
  await chmod(path, 0o755);
  if (lefthook) await addToLefthook(lefthook, name);
  if (isHusky) await serveNewWorktrees(join(dirname(path), "post-checkout"));

  const setUp = await missingSetUp(place);
  const changed = [`${dirname(path)}/`, ...(lefthook ? [lefthook.configPath] : [])].join(" and ");
  const notes = [
    ...(mayBeCommitted ? [`commit ${changed}, so that every worktree and clone has the hook`] : []),
    ...(setUp ? [`git will not run the hook in this worktree until you run: ${setUp}`] : []),
  ];
  return { path, kept, notes };
}

/** Moves another tool's hook aside, and returns where such a hook is kept. */
async function keepEarlier(path: string): Promise<string | null> {
  const kept = path + KEPT;
  // Keeping a link to the push gate's launcher would run the gate twice.
  if ((await readlink(path).catch(() => "")).endsWith("local-gates/push-gate.sh")) await rm(path);
  const [present, earlier] = await Promise.all([readText(path, "threw"), readText(kept, "threw")]);
  if (!present?.includes(MARK) && (await exists(path))) {
    if ((await exists(kept)) && earlier !== present) {
      const message = `another tool's hook at ${path} cannot be moved to ${kept}, because a different hook is already there`;
      throw new Failure("occupied", message, "delete one of the two files or merge them, then run this command again");
    }
    await rename(path, kept);
  }
  return (await exists(kept)) ? kept : null;
}

async function serveNewWorktrees(postCheckout: string): Promise<void> {
  const present = (await readText(postCheckout, "threw")) ?? "";
  if (present.includes(HUSKY_WORKTREE_LINES)) return;
  // The lines go first, because the user's own may fail or exit in a worktree with nothing installed.
  const shebang = /^#!.*\n/.exec(present)?.[0] ?? "";
  await writeFile(postCheckout, shebang + HUSKY_WORKTREE_LINES + present.slice(shebang.length));
}

function exists(path: string): Promise<boolean> {
  return lstat(path).then(Boolean, () => false);
}
