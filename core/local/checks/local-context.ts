import { Failure } from "../../base/failure.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import type { Results } from "../../ports/results.js";
import type { Clone } from "../system/git/clone.js";
import type { LocalHistory } from "../system/git/local-history.js";
import type { Locks } from "../system/locks.js";
import type { Notes } from "../system/notes.js";
import { type CommandResult, runShell, type ShellOptions } from "../system/shell.js";
import type { WorktreeContext } from "./branches.js";

/** Everything that the light check, push gate, hub sweep and hourly suite need for one worktree. */
export interface LocalContext extends WorktreeContext {
  /** The main checkout, which outlasts linked worktrees. */
  home: string;
  /** The script that starts Teamgate. */
  cli: string;
  notes: Notes;
  locks: Locks;
  clone: Clone;
  history: LocalHistory;
  /** The policy that signatures are checked against. */
  policy(): Promise<Policy>;
  /** Null without a token. */
  github: (() => Promise<Pick<Results, "postStatus">>) | null;
  /** Aborted with a signal's name when the process is told to stop. */
  signal: AbortSignal;
  /** Prints a line of progress. */
  say(line: string): void;
  /** Prints the output of a command that is being run. */
  show(output: string): void;
}

export function stopIfAborted(signal: AbortSignal): void {
  if (!signal.aborted) return;
  throw new Failure(signal.reason === "SIGINT" ? "interrupted" : "terminated", `stopped by ${signal.reason}`);
}

/** Runs a command from the settings, and shows its output. Throws a `Failure` if a signal stopped it. */
export async function runShown(
  { signal, show }: LocalContext,
  command: string,
  cwd: string,
  more?: Pick<ShellOptions, "env" | "fill">,
): Promise<CommandResult> {
  const result = await runShell(command, { cwd, signal, onOutput: show, ...more });
  stopIfAborted(signal);
  return result;
}

export function commandFor({ settings }: WorktreeContext, name: "test" | "suite"): string {
  const command = settings.gates[name];
  if (command) return command;
  const example = name === "test" ? "npx vitest run {files}" : "npm test";
  throw new Failure(
    "no-command",
    `gates.${name} is not set, so the tests cannot be run`,
    `set it in ${SETTINGS_PATH}, for example to: ${example}`,
  );
}

/** A copy of the context that also appends all its output to a log file in the notes folder. */
export async function withLogFile(local: LocalContext, log: string): Promise<LocalContext> {
  await local.notes.write(log, "");
  return {
    ...local,
    say(line): void {
      local.notes.append(log, `${line}\n`);
      local.say(line);
    },
    show(output): void {
      local.notes.append(log, output);
      local.show(output);
    },
  };
}
