import type { Commit } from "../../../ports/commit.js";
import type { CheckedCommit } from "./check.js";
import type { Violation } from "./signature-violations.js";

/** Whether signing would fix it. Signing never fixes forbidden text, or a signature that names an unknown model. */
export function isFixedBySigning({ kind }: Violation): boolean {
  return kind === "signature-missing" || kind === "signature-misplaced" || kind === "signature-in-prose";
}

export function needsOnlySigning(violations: readonly Violation[]): boolean {
  return violations.length > 0 && violations.every(isFixedBySigning);
}

/** What is still wrong with a text once someone has taken authorship of it. */
export function afterSigning(violations: readonly Violation[]): Violation[] {
  return violations.filter((violation) => !isFixedBySigning(violation));
}

export function asSigned<C extends Commit>(
  checked: readonly CheckedCommit<C>[],
  hashes: ReadonlySet<string>,
): CheckedCommit<C>[] {
  return checked.map((one) =>
    hashes.has(one.commit.hash) ? { ...one, violations: afterSigning(one.violations) } : one,
  );
}
