import { findCheckout } from "../core/local/system/git/checkout.js";
import { loadPolicy, usablePolicy } from "../core/policy/load-policy.js";
import { type Project, policyOnDisk } from "./project.js";

/** A guard needs no repository: outside one, the current folder is the project. */
export async function openGuardProject(): Promise<Pick<Project, "root" | "policy">> {
  const cwd = process.cwd();
  const checkout = (await findCheckout(cwd)) ?? { root: cwd, mainRoot: cwd, commonDir: cwd };
  return { root: checkout.root, policy: usablePolicy(await loadPolicy(policyOnDisk(checkout))) };
}
