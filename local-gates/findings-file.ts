import { type FindingsSource, readFindings } from "../core/adapters/read-findings.js";
import type { FindingInput } from "../core/ledger/events.js";
import { findCheckout } from "../core/local/system/git/checkout.js";
import type { Pattern } from "../core/policy/patterns.js";
import type { ReviewReport } from "../schema/generated/reports/review.js";

export type { FindingsSource };

type Findings = { inputs: FindingInput[]; problems: string[] };

/** The report of a review, on a pull request or in a round. `uncounted` says why it is not counted as one. */
export function reviewReport(
  where: Pick<ReviewReport, "pull" | "commit" | "seat" | "url">,
  { inputs, problems }: { inputs: FindingInput[]; problems: readonly string[] },
  uncounted: readonly string[],
): ReviewReport {
  const ifReadable = uncounted.length > 0 ? "not-counted" : "posted";
  const blocking = inputs.filter(({ severity }) => severity === "blocking").length;
  return {
    schema: { name: "teamgate.review", version: 1 },
    outcome: problems.length > 0 ? "refused" : ifReadable,
    ...where,
    blocking,
    advisory: inputs.length - blocking,
    problems: [...(problems.length > 0 ? problems : uncounted)],
  };
}

/** Reads the --findings file. Without the option, there are no findings. */
export async function findingsIn(source: FindingsSource | undefined, patterns: readonly Pattern[]): Promise<Findings> {
  if (source === undefined) return { inputs: [], problems: [] };
  return readFindings(source, (await findCheckout(process.cwd()))?.root ?? process.cwd(), patterns);
}
