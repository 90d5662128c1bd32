/** The states that a seat can report. In its own file, so that the CLI starts without loading a validator. */
export const STATES = ["working", "idle", "done", "blocked", "held", "unreachable", "unknown"] as const;
