import type { FindingInput } from "../../../ledger/events.js";
import { linesOf } from "../../../policy/lines.js";
import type { Policy } from "../../../policy/policy.js";
import type { Redact } from "../../../policy/redact.js";
import type { InlineComment } from "../../../ports/pulls.js";
import { findingInputOf } from "./finding-input.js";

/** Empty lines, headings, quotes, markup and commands say little as a title. */
const NO_TITLE = /^\s*($|#|>|<|```|\/teamgate|Owner:)/i;

/** The finding for a "Request changes": the review's text, then each inline comment under its place. */
export function requestInput(
  text: string,
  inline: readonly Pick<InlineComment, "path" | "line" | "body">[],
  { policy, redact }: { policy: Policy; redact: Redact },
): FindingInput {
  const lines = [text, ...inline.map(({ body }) => body)].flatMap(linesOf);
  const summary = lines.find((line) => !NO_TITLE.test(line) && !policy.bodies.hasShape(line));
  const comments = inline.map(({ path, line, body }) => `${path}${line ? `:${line}` : ""}\n${body}`);
  return findingInputOf({
    // Redact before adding to the line: a pattern may match only at its start.
    title: summary ? `Changes requested: ${redact(summary).trim()}` : "Changes requested",
    body: [text, ...comments].join("\n\n"),
  });
}
