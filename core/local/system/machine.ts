import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withArguments } from "../checks/rules/placeholder.js";
import { type RunOptions, runInGroup } from "./processes.js";

export interface CommandOptions extends Pick<RunOptions, "cwd" | "env" | "signal"> {
  /** `{name}` in the command becomes these values, one argument each, whatever they hold. */
  fill?: { name: "files" | "message"; values: readonly string[] };
  onOutput?(text: string): void;
}

export interface CommandResult {
  /** 128 plus the signal's number when it was killed. */
  code: number;
  /** The end of what it printed. */
  tail: string;
}

const TAIL_CHARACTERS = 16 * 1024;

/** `sweep` is how to start the hub sweep: Node's arguments, less the queue folder, and where. */
export class Machine {
  constructor(private readonly sweep: { args: readonly string[]; cwd: string }) {}

  now(): Date {
    return new Date();
  }

  /** Returns early on an abort. */
  sleep(ms: number, signal?: AbortSignal): Promise<void> {
    return sleep(ms, undefined, { signal }).catch(() => {});
  }

  /** Runs a command from the settings in `sh`. */
  async run(command: string, { fill, onOutput, ...rest }: CommandOptions): Promise<CommandResult> {
    const script = fill ? withArguments(command, fill.name) : command;
    let tail = "";
    const { code } = await runInGroup(["/bin/sh", "-c", script, "sh", ...(fill?.values ?? [])], {
      ...rest,
      onOutput(text): void {
        tail = (tail + text).slice(-TAIL_CHARACTERS);
        onOutput?.(text);
      },
    });
    return { code, tail };
  }

  /** Starts a hub sweep that outlives this process. */
  async startSweep(queueDir: string): Promise<void> {
    const child = spawn(process.execPath, [...this.sweep.args, queueDir], {
      cwd: this.sweep.cwd,
      detached: true,
      stdio: "ignore",
    });
    await once(child, "spawn");
    child.unref();
    // The folder is gone if another sweep has just finished it.
    await writeFile(join(queueDir, "pid"), `${child.pid}\n`).catch(() => {});
  }
}
