import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../core/adapters/read-text.js";
import { Failure } from "../core/base/failure.js";
import { type Checkout, findCheckout } from "../core/local/system/git/checkout.js";
import { loadPolicy, type PolicySource, usablePolicy } from "../core/policy/load-policy.js";
import { type Policy, SETTINGS_PATH } from "../core/policy/policy.js";

/** The checkout a command runs in, and its rules as they stand on disk. */
export interface Project extends Checkout {
  policy: Policy;
}

export async function openProject(): Promise<Project> {
  return projectAt(await requireCheckout());
}

/** Opens the main checkout, even when run from a linked worktree. */
export async function openMainProject(): Promise<Project> {
  const here = await requireCheckout();
  return projectAt({ ...here, root: here.mainRoot });
}

async function projectAt(checkout: Checkout): Promise<Project> {
  return { ...checkout, policy: usablePolicy(await loadPolicy(policyOnDisk(checkout))) };
}

export async function requireCheckout(): Promise<Checkout> {
  const checkout = await findCheckout(process.cwd());
  if (!checkout) throw new Failure("not-a-repo", "not inside a git repository", "run this in a checkout");
  return checkout;
}

/** The team file is often untracked, so a linked worktree without one reads the main checkout's. */
export function policyOnDisk({ root, mainRoot }: Checkout): PolicySource {
  const rootWith = (...paths: string[]): string =>
    paths.some((path) => existsSync(join(root, path))) ? root : mainRoot;
  return {
    read: (path) => readText(join(path === SETTINGS_PATH ? rootWith(path) : rootWith(path, ".github/team.yaml"), path)),
    readElsewhere: async (repository, path) => (await import("./github.js")).readElsewhere(repository, path),
  };
}

/** A guard needs no repository: outside one, the current folder is the project. */
export async function openGuardProject(): Promise<Pick<Project, "root" | "policy">> {
  const cwd = process.cwd();
  return projectAt((await findCheckout(cwd)) ?? { root: cwd, mainRoot: cwd, commonDir: cwd });
}
