import type { Command } from "commander";

export type Exit = readonly [code: number, meaning: string];

export interface Outcome {
  /** A key of the command's `exits`. */
  exit: string;
  /** Overrides the exit code, to pass on a child process's code. */
  code?: number;
  /** For people, on stdout. */
  text: string;
  /** For programs, with --json. Its schema is the command's `report`. */
  json: unknown;
}

export interface CommandSpec {
  /** The words typed, such as `commits check`. */
  name: string;
  /** The prefix of its exit ids, such as `commits`. */
  id: string;
  /** Its heading in `--help`. */
  group: string;
  summary: string;
  /** The name of the schema under `schema/reports` that its --json output follows. */
  report: string;
  /** Whether it can work for long without printing. A terminal then gets a line of progress. */
  isSilent?: boolean;
  /** Adds arguments and options. Every command has --json already. */
  declare?(command: Command): void;
  /** Added to `COMMON_EXITS`. A `Failure` whose id is not listed exits as `threw`. */
  exits: Readonly<Record<string, Exit>>;
  /** Imports its code only when called, which keeps every other command quick to start. */
  run(command: Command): Promise<Outcome>;
}

/** A command as its table lists it. `id` and `report` default to its name, with a dash for the space. */
export type CommandEntry = Omit<CommandSpec, "group" | "id" | "report"> & Partial<Pick<CommandSpec, "id" | "report">>;

export const COMMON_EXITS = {
  invocation: [2, "the arguments cannot be read"],
  threw: [2, "it could not run; the message says why"],
} as const satisfies Record<string, Exit>;

export function exitsOf(spec: CommandSpec): Record<string, Exit> {
  return { ...COMMON_EXITS, ...spec.exits };
}
