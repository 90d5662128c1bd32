import { lastStepOf } from "../../paces/report.js";
import { Failure } from "../../report/failure.js";
import { layoutOf } from "../../selection/layout.js";
import { type Paces, stopIfAborted } from "./paces.js";

/** Checks a commit out on its own and installs it. The caller discards `name` afterwards, even when this fails. */
export async function freshWorktree(paces: Paces, name: string, commit: string): Promise<Paces> {
  const { install } = paces.settings.gates;
  const { machine, signal, show } = paces;
  const worktree = await paces.clone.checkOut(name, commit, install === undefined);
  const result = install ? await machine.run(install, { cwd: worktree.root, signal, onOutput: show }) : null;
  stopIfAborted(signal);
  if (!result?.code) return { ...paces, worktree };
  throw new Failure("install", `install failed with exit code ${result.code}: ${lastStepOf(result.tail) ?? install}`);
}

export async function testFilesIn({ worktree, settings }: Paces): Promise<string[]> {
  return [...layoutOf(settings.gates).testsIn((await worktree.list("HEAD")).files, worktree.read)];
}
