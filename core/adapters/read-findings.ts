import { messageOf } from "../base/failure.js";
import { readFindingsFile } from "../gates/review/rules/findings-file.js";
import type { FindingInput } from "../ledger/events.js";
import { type Pattern, RunawayPattern } from "../policy/patterns.js";
import { redactor, strictRedactor } from "../policy/redact.js";
import { readText } from "./read-text.js";

type Findings = { inputs: FindingInput[]; problems: string[] };

/** The path of a findings file, or the findings themselves. */
export type FindingsSource = string | { json: string };

/** A missing or unreadable file is reported as a problem with the review, since a crashed reviewer leaves no file. */
export function readFindings(source: FindingsSource, root: string, patterns: readonly Pattern[]): Promise<Findings> {
  const path = typeof source === "string" ? source : "findings.json";
  const refused = (why: string): Findings => ({ inputs: [], problems: [redactor(patterns)(why)] });
  const parse = (text: string): Findings => {
    try {
      return readFindingsFile({ path, text, root }, strictRedactor(patterns));
    } catch (error) {
      if (!(error instanceof RunawayPattern)) throw error;
      return { inputs: [], problems: [`${error.message}; ${error.repair}, then send the review again`] };
    }
  };
  if (typeof source !== "string") return Promise.resolve(parse(source.json));
  return readText(path).then(
    (text) => (text === null ? refused(`${path} does not exist`) : parse(text)),
    (error: unknown) => refused(messageOf(error)),
  );
}
