import type { CommandResult } from "../../guards/rules/transcript.js";

export type ExampleRun = { kind: "ran"; results: CommandResult[] } | { kind: "stopped"; why: string };

/** Runs commands in one shell, in a fresh copy of a fixture, or in an empty folder for null. */
export type ExampleRunner = (fixture: string | null, scripts: readonly string[]) => Promise<ExampleRun>;
