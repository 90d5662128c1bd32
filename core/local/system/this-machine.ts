import { spawn } from "node:child_process";
import { once } from "node:events";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readText } from "../../adapters/read-text.js";
import { withArguments } from "../checks/rules/placeholder.js";
import type { CommandOptions, CommandResult, Machine } from "./ports/machine.js";
import { runInGroup } from "./processes.js";

const TAIL_CHARACTERS = 16 * 1024;

/** `sweep` is how to start the hub sweep: Node's arguments, less the queue folder, and where. */
export function thisMachine(sweep: { args: readonly string[]; cwd: string }): Machine {
  return {
    pid: process.pid,
    now: () => new Date(),
    sleep: (ms, signal) => sleep(ms, undefined, { signal }).catch(() => {}),
    run: runCommand,
    readFile: (path) => readText(path),
    removeFile: (path) => rm(path, { force: true }),

    async startSweep(queueDir): Promise<void> {
      const child = spawn(process.execPath, [...sweep.args, queueDir], {
        cwd: sweep.cwd,
        detached: true,
        stdio: "ignore",
      });
      await once(child, "spawn");
      child.unref();
      // The folder is gone if another sweep has just finished it.
      await writeFile(join(queueDir, "pid"), `${child.pid}\n`).catch(() => {});
    },
  };
}

async function runCommand(command: string, { fill, onOutput, ...options }: CommandOptions): Promise<CommandResult> {
  const script = fill ? withArguments(command, fill.name) : command;
  let tail = "";
  const { code } = await runInGroup(["/bin/sh", "-c", script, "sh", ...(fill?.values ?? [])], {
    ...options,
    onOutput(text): void {
      tail = (tail + text).slice(-TAIL_CHARACTERS);
      onOutput?.(text);
    },
  });
  return { code, tail };
}
