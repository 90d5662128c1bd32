import { setTimeout as sleep } from "node:timers/promises";
import { Failure } from "../../base/failure.js";
import { clipped } from "../../base/strings.js";
import { hasProgram } from "./has-program.js";
import { type ExitStatus, listProcesses, ps, type RunOptions, runInGroup, treeOf } from "./processes.js";

const LOOK_EVERY_MS = 500;

export interface Leftover {
  pid: number;
  command: string;
  /** True if it was killed with the program. Processes that left the program's tree are only reported. */
  ended: boolean;
}

/** Runs a program as `runInGroup` does, and tells which of the processes it started outlived it. */
export async function runWatched(
  command: readonly string[],
  options: RunOptions,
): Promise<ExitStatus & { left: Leftover[] }> {
  if (!(await hasProgram(command[0] ?? "")))
    throw new Failure("threw", `${command[0]} could not run: it was not found`, "install it, or give its full path");
  let left: Leftover[] = [];
  const watch = async (leader: number, exited: Promise<unknown>): Promise<void> => {
    // An orphaned process cannot be traced to its parent, so record process groups while the parents are alive.
    const groups = new Set([leader]);
    const over = exited.then(() => true);
    while (!(await Promise.race([over, sleep(LOOK_EVERY_MS, false, { ref: false })]))) {
      const all = await listProcesses();
      // A group's number can be used again once it is empty.
      for (const group of groups)
        if (group !== leader && !all.some((live) => live.group === group)) groups.delete(group);
      for (const { group } of treeOf(leader, all)) groups.add(group);
    }
    const all = await listProcesses();
    const own = treeOf(leader, all);
    const found = all.filter((live) => groups.has(live.group) || own.includes(live));
    left = await Promise.all(
      found.map(async (live) => ({ pid: live.pid, command: await commandOf(live.pid), ended: own.includes(live) })),
    );
  };
  return { ...(await runInGroup(command, { ...options, watch })), left };
}

async function commandOf(pid: number): Promise<string> {
  return clipped((await ps(["-o", "args=", "-p", String(pid)])).trim(), 200);
}
