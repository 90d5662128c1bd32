import { oneLine } from "../base/text.js";
import type { FindingInput } from "../ledger/events.js";
import { UNREADABLE_FENCE } from "./parsing/findings.js";

/** GitHub's stated limit for a comment, less room for the rest of it. */
export const MAX_CHARACTERS = 64_000;

/** Builds the `/teamgate review` comment for a findings file. If there are `problems`, the comment will be refused. */
export function reviewComment(
  sha: string,
  read: { inputs: readonly FindingInput[]; problems: readonly string[] },
  signature: string,
  note?: string,
): { body: string; problems: readonly string[] } {
  // Each finding is one line of JSON, so its text cannot start a new line and close the code fence.
  const entries = read.inputs.map((input) => JSON.stringify(input, (_, value) => value ?? undefined)).join(",\n");
  const tooLong =
    entries.length > MAX_CHARACTERS
      ? [`the findings take more than the ${MAX_CHARACTERS} characters that a comment holds`]
      : [];
  const problems = [...read.problems, ...tooLong];
  const fence =
    problems.length > 0
      ? [`\`\`\`${UNREADABLE_FENCE}`, ...problems.slice(0, 20).map((problem) => `- ${oneLine(problem)}`)]
      : ["```json", entries ? `[\n${entries}\n]` : "[]"];
  return {
    body: [`/teamgate review ${sha}`, "", ...fence, "```", "", ...(note ? [note, ""] : []), signature].join("\n"),
    problems,
  };
}
