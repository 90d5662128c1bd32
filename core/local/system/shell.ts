import { withArguments } from "../checks/rules/placeholder.js";
import { type RunOptions, runInGroup } from "./processes.js";

export interface ShellOptions extends Pick<RunOptions, "cwd" | "env" | "signal" | "onOutput"> {
  /** `{name}` in the command becomes these values, one argument each, whatever they hold. */
  fill?: { name: "files" | "message"; values: readonly string[] };
}

export interface CommandResult {
  /** 128 plus the signal's number when it was killed. */
  code: number;
  /** The end of what it printed. */
  tail: string;
}

const TAIL_CHARACTERS = 16 * 1024;

/** Runs a command from the settings in `sh`. */
export async function runShell(command: string, { fill, ...options }: ShellOptions): Promise<CommandResult> {
  const script = fill ? withArguments(command, fill.name) : command;
  let tail = "";
  const { code } = await runInGroup(["/bin/sh", "-c", script, "sh", ...(fill?.values ?? [])], {
    ...options,
    onOutput(text, stream): void {
      tail = (tail + text).slice(-TAIL_CHARACTERS);
      options.onOutput?.(text, stream);
    },
  });
  return { code, tail };
}
