import { readFindings } from "../core/adapters/read-findings.js";
import type { FindingInput } from "../core/ledger/events.js";
import { findCheckout } from "../core/local/system/git/checkout.js";
import type { Pattern } from "../core/policy/patterns.js";

/** Reads the --findings file. Without the option, there are no findings. */
export async function findingsIn(
  path: string | undefined,
  patterns: readonly Pattern[],
): Promise<{ inputs: FindingInput[]; problems: string[] }> {
  if (path === undefined) return { inputs: [], problems: [] };
  return readFindings(path, (await findCheckout(process.cwd()))?.root ?? process.cwd(), patterns);
}
