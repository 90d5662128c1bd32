import { type FindingsSource, readFindings } from "../core/adapters/read-findings.js";
import type { FindingInput } from "../core/ledger/events.js";
import { findCheckout } from "../core/local/system/git/checkout.js";
import type { Pattern } from "../core/policy/patterns.js";

export type { FindingsSource };

/** Reads the --findings file. Without the option, there are no findings. */
export async function findingsIn(
  source: FindingsSource | undefined,
  patterns: readonly Pattern[],
): Promise<{ inputs: FindingInput[]; problems: string[] }> {
  if (source === undefined) return { inputs: [], problems: [] };
  return readFindings(source, (await findCheckout(process.cwd()))?.root ?? process.cwd(), patterns);
}
