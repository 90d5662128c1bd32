import { execFile } from "node:child_process";
import { Failure } from "../../../base/failure.js";

/** Git sets these in hooks. If tests inherited them, their git commands would act on this repository. */
export const HOOK_VARIABLES = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

export interface GitResult {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs git without a shell, and leaves the meaning of its exit status to the caller. */
export function tryGit(cwd: string, args: readonly string[], env?: NodeJS.ProcessEnv): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = execFile("git", args, { cwd, env, maxBuffer: 256 * 1024 * 1024 }, (error, stdout, stderr) => {
      if (error && typeof error.code !== "number") reject(new Failure("threw", `git could not run: ${error.message}`));
      else resolve({ status: Number(error?.code ?? 0), stdout, stderr });
    });
    child.stdin?.end();
  });
}

/** Git's output without its final newline. */
export async function git(cwd: string, args: readonly string[]): Promise<string> {
  const { status, stdout, stderr } = await tryGit(cwd, args);
  if (status !== 0) throw new Failure("git", `git ${args[0]} failed: ${stderr.trim()}`);
  return stdout.replace(/\n$/, "");
}
