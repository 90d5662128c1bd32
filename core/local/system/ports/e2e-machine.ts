import type { Load } from "../../guards/rules/load.js";

/** A run's name, held against other runs, and its temporary directory. */
export interface RunLock {
  /** Gives the exit code. Nothing the command started outlives the call. */
  run(command: readonly string[], signal: AbortSignal): Promise<number>;
  /** Runs a shell command of the user's under a time limit, and gives its exit code. */
  shell(script: string): Promise<number>;
  /** From now on, this runs even if our own process is killed outright. */
  ifKilled(teardown: string): void;
  release(): Promise<void>;
}

export interface E2eMachine {
  environment: Readonly<Record<string, string | undefined>>;
  has(program: string): Promise<boolean>;
  claim(name: string): Promise<RunLock | { heldAt: string }>;
  load(): Promise<Load>;
  /** Returns early on the signal. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}
