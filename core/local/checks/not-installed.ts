import { existsSync } from "node:fs";
import { join } from "node:path";
import { dig } from "../../base/documents/conform.js";
import { Failure } from "../../base/failure.js";
import { manifestOf } from "../selection/packages.js";
import { packageLoadedFrom } from "../system/node-modules.js";
import type { CommandResult } from "../system/shell.js";
import type { WorktreeContext } from "./branches.js";
import type { LocalContext } from "./local-context.js";

/** How shells, npx, pnpm, yarn and Python say that a program is not installed. */
const NOT_FOUND = [
  /\b(?:sh|bash|dash): (?:(?:line )?\d+: )?(?:exec: )?([^\s:]+): (?:command )?not found$/m,
  /command not found: (\S+)$/m,
  /Command "([^"\s]+)" not found/,
  /npx canceled due to missing packages and no YES option: \["(@?[^@"]+)/,
  /python[\d.]*: No module named (\S+)$/m,
  /^pyenv: (\S+): command not found$/m,
];
const RUNNERS = ["vitest", "jest", "mocha", "ava", "tap", "tsc", "vue-tsc", "tsx", "turbo", "nx", "pytest"];

/**
 * The program that a failed command could not start, or null. A failing test may print the same words, so they count
 * only with the shell's own exit code, or for a program that the command names or that is a known runner.
 */
export function missingProgram(command: string, { code, tail }: { code: number; tail: string }): string | null {
  if (code === 0) return null;
  const named = [...RUNNERS, ...command.split(/\s+/)];
  const found = NOT_FOUND.flatMap((pattern) => pattern.exec(tail)?.[1] ?? []);
  return found.find((program) => code === 127 || named.includes(program)) ?? null;
}

/** Throws a `Failure` if a command failed because its program is missing, which says nothing about the code. */
export function requireStarted(context: WorktreeContext, command: string, result: CommandResult): void {
  const program = missingProgram(command, result);
  if (program) throw new Failure("not-installed", `${program} is not installed`, installAdvice(context));
}

/** Throws a `Failure` if the tests would import one of the workspace's packages from the main checkout. */
export function requireOwnPackages(local: LocalContext): void {
  const name = packageLoadedFrom(local.home, local.worktree.root);
  if (!name) return;
  const message = `${name} is not installed here, so the tests would load the main checkout's version of it`;
  throw new Failure("not-installed", message, installAdvice(local));
}

export function isNotInstalled(error: unknown): error is Failure {
  return error instanceof Failure && error.id === "not-installed";
}

export function installAdvice({ settings }: WorktreeContext): string {
  const { install } = settings.gates;
  return install ? `run ${install} in this worktree` : "install the project's dependencies in this worktree";
}

/** Whether package.json lists dependencies and none is installed, as in a new worktree. */
export function lacksDependencies({ worktree }: WorktreeContext): boolean {
  const manifest = manifestOf(worktree.read("package.json"));
  const needsSome = ["dependencies", "devDependencies", "workspaces"].some(
    (key) => Object.keys(dig(manifest, key) ?? {}).length > 0,
  );
  return needsSome && !["node_modules", ".pnp.cjs"].some((name) => existsSync(join(worktree.root, name)));
}
