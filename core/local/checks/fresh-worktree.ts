import { Failure } from "../../base/failure.js";
import { layoutOf } from "../selection/layout.js";
import { type LocalContext, runShown, stopIfAborted } from "./local-context.js";
import { lastStepOf } from "./rules/report.js";

/** Checks a commit out in a new worktree and runs `gates.install`. The caller must discard `name`, even on failure. */
export async function freshWorktree(local: LocalContext, name: string, commit: string): Promise<LocalContext> {
  const { install } = local.settings.gates;
  const worktree = await local.clone.checkOut(name, commit, install === undefined);
  const result = install ? await runShown(local, install, worktree.root) : null;
  stopIfAborted(local.signal);
  if (!result?.code) return { ...local, worktree };
  throw new Failure(
    "install",
    `gates.install failed with exit code ${result.code}: ${lastStepOf(result.tail) ?? install}`,
  );
}

export async function testFilesIn({ worktree, settings }: LocalContext): Promise<string[]> {
  return [...layoutOf(settings.gates).testsIn((await worktree.list("HEAD")).files, worktree.read)];
}
