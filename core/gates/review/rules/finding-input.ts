import * as format from "../../../../schema/generated/findings.js";
import { type Problem, readDocument } from "../../../base/documents/read-document.js";
import { clipped } from "../../../base/strings.js";
import type { FindingInput } from "../../../ledger/events.js";
import { type Redact, WITHHELD } from "../../../policy/redact.js";

export const SEVERITIES = ["blocking", "advisory", "critical", "suggestion"] as const;
export const DIRECTIONS = ["certifies-falsely", "fails-closed"] as const;
export const BASELINES = ["regression", "new-surface"] as const;
export const MAX_PER_REVIEW = 200;

export function findingInputOf(written: format.FindingsFile[number]): FindingInput {
  const { title, severity, body, path, line, direction, baseline } = written;
  return {
    severity: severity === "advisory" || severity === "suggestion" ? "advisory" : "blocking",
    title: title.trim() || "(no title)",
    body: body?.trim() || null,
    path: path?.replace(/^\.\//, "") || null,
    line: line ?? null,
    direction: direction ?? null,
    baseline: baseline ?? null,
  };
}

/** Reads a YAML or JSON list. Empty text is an error, since a reviewer that crashed leaves an empty file. */
export function readFindingInputs(file: string, text: string): { inputs: FindingInput[]; problems: Problem[] } {
  const { value, problems } = readDocument(file, text, format);
  return { inputs: value?.map(findingInputOf) ?? [], problems };
}

/** Redacts before shortening, as a pattern might not match a shortened line. */
export function publishable(input: FindingInput, redact: Redact): FindingInput {
  const { title, body, ...rest } = redactedInput(input, redact);
  // Without this line, two findings that differ only in a withheld path would be taken for one.
  const details = rest.path === input.path ? body : `File: ${WITHHELD}\n${body ?? ""}`.trim();
  return { ...rest, title: clipped(title, 500), body: details && clipped(details, 10_000) };
}

export function redactedInput(input: FindingInput, redact: Redact): FindingInput {
  const { title, body, path } = input;
  return {
    ...input,
    title: redact(title),
    body: body && redact(body),
    path: path && redact(path) === path ? path : null,
  };
}
