import { Failure } from "../../base/failure.js";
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

/** An escape, a comment, or a quoted string, as `sh` reads them. */
const NOT_A_WORD = String.raw`\\.|(?<!\S)#[^\n]*|'[^']*'|"(?:\\.|[^"\\])*"`;

/**
 * Replaces `{name}` with `"$@"`, so that values are passed as arguments and never parsed by the shell. Inside a longer
 * quoted string they would be lost or joined, and a test command could pass without running anything, so that is
 * refused.
 */
export function withArguments(command: string, name: "files" | "message"): string {
  const placeholder = `{${name}}`;
  return command.replace(new RegExp(String.raw`${NOT_A_WORD}|\{${name}\}`, "gs"), (token) => {
    if (!token.includes(placeholder) || token.startsWith("#")) return token;
    if (token === placeholder || token.slice(1, -1) === placeholder) return '"$@"';
    if (token.startsWith('"$(')) return `"${withArguments(token.slice(1, -1), name)}"`;
    if (name === "message" && token.startsWith('"')) return token.replaceAll(placeholder, () => "$*");
    const message = `${placeholder} is inside a quoted string, ${token}, where it cannot be passed safely`;
    throw new Failure("no-command", message, `write ${placeholder} outside the quotes, with a space on each side`);
  });
}
