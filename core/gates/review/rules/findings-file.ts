import { schema, validate } from "../../../../schema/generated/sarif.js";
import { dig, parsedJson } from "../../../base/documents/conform.js";
import { explain } from "../../../base/documents/explain.js";
import { describeProblems } from "../../../base/documents/read-document.js";
import type { FindingInput } from "../../../ledger/events.js";
import { type Redact, WITHHELD } from "../../../policy/redact.js";
import { MAX_PER_REVIEW, publishable, readFindingInputs } from "./finding-input.js";
import { findingsOfRun, reportedResults, whyIncomplete } from "./sarif.js";

const MAX_CHARACTERS = 32 * 1024 * 1024;

export interface FindingsFile {
  path: string;
  text: string;
  /** The checkout's root, which SARIF's absolute paths start with. */
  root: string;
}

/** Reads a list of findings or a SARIF file. If there is any problem, no findings are returned. */
export function readFindingsFile(file: FindingsFile, redact: Redact): { inputs: FindingInput[]; problems: string[] } {
  const { path } = file;
  const refused = (...problems: string[]): { inputs: FindingInput[]; problems: string[] } => ({
    inputs: [],
    problems: problems.map(redact),
  });
  if (file.text.length > MAX_CHARACTERS) return refused(`${path} is larger than 32 MiB`);
  const text = unfenced(file.text);
  if (text.trim() === "") return refused(`${path} is empty; if the review found nothing, write [] in it`);
  const json = parsedJson(text);
  if (json === undefined && /^\s*\{/.test(text) && text.includes('"runs"'))
    return refused(`${path} looks like SARIF, but is not valid JSON`);
  if (dig(json, "runs") === undefined) {
    const { inputs, problems } = readFindingInputs(path, text);
    if (problems.length === 0) return { inputs: inputs.map((input) => publishable(input, redact)), problems: [] };
    // Problems quote parts of the file, and a pattern might not match just a part of a forbidden line.
    const isClean = redact(text) === text;
    return refused(...describeProblems(problems).map((line) => (isClean ? line : line.replace(/".*"/s, WITHHELD))));
  }

  if (!validate(json))
    return refused(...(validate.errors ?? []).map((error) => `${path}: ${explain(error, schema).message}`));
  for (const [index, run] of json.runs.entries()) {
    const why = whyIncomplete(run);
    if (why) return refused(`${path}: runs[${index}] ${why}`);
  }
  const count = json.runs.flatMap(reportedResults).length;
  if (count > MAX_PER_REVIEW)
    return refused(`${path} has ${count} results, and a review can have at most ${MAX_PER_REVIEW}`);
  const inputs = json.runs.flatMap((run) => findingsOfRun(run, file.root));
  return { inputs: inputs.map((input) => publishable(input, redact)), problems: [] };
}

/** Removes the Markdown code fence that models often put around a file. Line numbers do not change. */
function unfenced(text: string): string {
  const whole = text.trimEnd();
  const opening = /^```[a-z]*(?=\r?\n)/i.exec(whole)?.[0];
  return opening && whole.endsWith("\n```") ? whole.slice(opening.length, -"```".length) : text;
}
