import { findCheckout } from "../core/adapters/git/checkout.js";
import { readText } from "../core/adapters/machine/read-text.js";
import { attempt } from "../core/flows/attempt.js";
import type { Claim } from "../core/ledger/events.js";
import { Failure } from "../core/report/failure.js";
import { readFindingsFile } from "../core/review/findings-file.js";
import type { Redact } from "../core/signatures/redact.js";

/** No file is a review that found nothing. A file that is named and absent is a problem: a reviewer that died leaves none. */
export async function findingsIn(
  path: string | undefined,
  redact: Redact,
): Promise<{ claims: Claim[]; problems: string[] }> {
  if (path === undefined) return { claims: [], problems: [] };
  const text = await attempt(() => readText(path));
  if (typeof text !== "string")
    return { claims: [], problems: [redact(text instanceof Failure ? text.message : `${path} does not exist`)] };
  const root = (await findCheckout(process.cwd()))?.root ?? process.cwd();
  return readFindingsFile({ path, text, root }, redact);
}
