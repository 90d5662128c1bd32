/** The gates' own files. Paths are from `dir`. A kill at any point leaves each file whole or absent. */
export interface Notes {
  dir: string;
  read(path: string): Promise<string | null>;
  write(path: string, text: string): Promise<void>;
  /** For logs. */
  append(path: string, text: string): void;
  /** Makes a folder with these files, all at once. False when it already exists. */
  create(path: string, files: Readonly<Record<string, string>>): Promise<boolean>;
  /** Sorted names. Empty when there is no such folder. */
  list(folder: string): Promise<string[]>;
  remove(path: string): Promise<void>;
}

export interface Lock {
  /** May be called again. */
  release(): Promise<void>;
}

/** Locks among processes. One whose owner has died is free. */
export interface Locks {
  tryLock(name: string): Promise<Lock | null>;
  isHeld(name: string): Promise<boolean>;
}

export interface CommandOptions {
  cwd: string;
  /** `{name}` in the command becomes these values, one argument each, whatever they hold. */
  fill?: { name: "files" | "message"; values: readonly string[] };
  /** Undefined removes a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Aborting it ends the command's own process tree. */
  signal?: AbortSignal;
  onOutput?(text: string): void;
}

export interface CommandResult {
  /** 128 plus the signal's number when it was killed. */
  code: number;
  /** The end of what it printed. */
  tail: string;
}

export interface Machine {
  pid: number;
  now(): Date;
  /** Returns early on an abort. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Runs a command from the settings in `sh`. */
  run(command: string, options: CommandOptions): Promise<CommandResult>;
  readFile(path: string): Promise<string | null>;
  removeFile(path: string): Promise<void>;
  /** Starts a hub sweep that outlives this process. */
  startSweep(queueDir: string): Promise<void>;
}
