/** What a seat can report. Apart from the fold, so that declaring the commands loads no validator. */
export const STATES = ["working", "idle", "done", "blocked", "held", "unreachable", "unknown"] as const;
