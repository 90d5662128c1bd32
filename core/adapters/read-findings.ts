import { messageOf } from "../base/failure.js";
import { readFindingsFile } from "../gates/review/rules/findings-file.js";
import type { FindingInput } from "../ledger/events.js";
import type { Redact } from "../policy/redact.js";
import { readText } from "./read-text.js";

type Findings = { inputs: FindingInput[]; problems: string[] };

/** A missing or unreadable file is reported as a problem with the review, since a crashed reviewer leaves no file. */
export function readFindings(path: string, root: string, redact: Redact): Promise<Findings> {
  const refused = (why: string): Findings => ({ inputs: [], problems: [redact(why)] });
  return readText(path).then(
    (text) => (text === null ? refused(`${path} does not exist`) : readFindingsFile({ path, text, root }, redact)),
    (error: unknown) => refused(messageOf(error)),
  );
}
