import type { HookStopReport } from "../../../../schema/generated/reports/hook-stop.js";
import { dig } from "../../../base/documents/conform.js";

/** Cursor counts over the whole conversation, and sets no limit on a hook that it imports from Claude Code's file. */
const CURSOR_LOOP_LIMIT = 3;

export interface StopRequest {
  /** The folder the agent works in, if the host names one. */
  cwd: string | null;
  /** The answer that makes this host continue. */
  block(reason: string): HookStopReport;
}

/** Reads what a host sends its stop hook. Null means allow the stop: without a loop signal, blocking might never end. */
export function stopRequestOf(input: unknown): StopRequest | null {
  const [isRepeat, loops, status] = [dig(input, "stop_hook_active"), dig(input, "loop_count"), dig(input, "status")];
  if (isRepeat || status === "aborted" || status === "error") return null;
  const roots = dig(input, "workspace_roots");
  const folder: unknown = dig(input, "cwd") || (Array.isArray(roots) && roots[0]);
  const cwd = typeof folder === "string" ? folder : null;
  if (typeof loops === "number")
    return loops < CURSOR_LOOP_LIMIT ? { cwd, block: (reason) => ({ followup_message: reason }) } : null;
  return isRepeat === false ? { cwd, block: (reason) => ({ decision: "block", reason }) } : null;
}
