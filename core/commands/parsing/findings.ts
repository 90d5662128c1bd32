import { Refusal } from "../../base/failure.js";
import { clipped } from "../../base/strings.js";
import {
  BASELINES,
  DIRECTIONS,
  findingInputOf,
  MAX_PER_REVIEW,
  readFindingInputs,
  SEVERITIES,
} from "../../gates/review/rules/finding-input.js";
import type { FindingInput } from "../../ledger/events.js";
import type { CommandLine, Fence } from "./command-lines.js";
import { Words } from "./words.js";

const TAGS = [...DIRECTIONS, ...BASELINES];
const KNOWN_TAGS = new Set<string>([...SEVERITIES, ...TAGS]);
const oneOf = (words: readonly string[]): RegExp => new RegExp(`^(${words.join("|")})$`, "i");
const LIST_LANGUAGES = ["", "yaml", "yml", "json", "sarif"];
/** The fence language for a findings file that could not be read. The review is refused, and the gate waits for it. */
export const UNREADABLE_FENCE = "unreadable-findings";
/** Matches a finding's `title:` key at the start of a line, in a YAML list's `- { … }`, or anywhere in JSON. */
const TITLE_KEY = /(^[ \t[{*+-]*["']?title["']?|^[ \t]*- \{.*, *title|"title")[ \t]*:/gim;
const FINDING_LINE = /^[ \t]*(?:(?:[*+-]|\d+[.)])[ \t]+)?\/teamgate[ \t]+finding\b/gim;

/** A comment, and the command lines in it. */
export interface ParsedComment {
  text: string;
  lines: readonly CommandLine[];
}

export function countTitleKeys(text: string): number {
  return text.match(TITLE_KEY)?.length ?? 0;
}

/** Parses the arguments of `/teamgate finding`. Tags are read only before the title, so a title can mention one. */
export function readFindingLine(words: Words): FindingInput {
  const severity = words.maybe(oneOf(SEVERITIES));
  const tags = new Set(severity ? [severity.toLowerCase()] : []);
  // A title could start with the word "regression", so as the first tag it needs brackets.
  const first = words.bracketed() ?? words.maybe(oneOf(TAGS.filter((tag) => tag !== "regression")));
  for (let tag = first; tag !== null; tag = words.bracketed() ?? words.maybe(oneOf(TAGS))) {
    for (const name of tag.toLowerCase().split(/[\s,]+/)) {
      if (!KNOWN_TAGS.has(name))
        throw new Refusal(`"${clipped(name, 40)}" is not a tag. Leave it out, or use one of: ${TAGS.join(", ")}.`);
      tags.add(name);
    }
  }
  // Two opposite tags cancel out, so they cannot make the finding non-blocking.
  const onlyTagOf = <T extends string>(axis: readonly T[]): T | undefined => {
    const given = axis.filter((tag) => tags.has(tag));
    return given.length === 1 ? given[0] : undefined;
  };
  return findingInputOf({
    title: words.remainder("a title", 500),
    severity: onlyTagOf(SEVERITIES),
    direction: onlyTagOf(DIRECTIONS),
    baseline: onlyTagOf(BASELINES),
  });
}

/**
 * What a review without a list says, on the command's line and below it, or anywhere. Quotes and other commands are
 * left out. Null if it has a list, in a fenced block or as `/teamgate finding` lines.
 */
export function proseOfReview(
  restOfLine: string,
  review: CommandLine,
  { text, lines }: ParsedComment,
  where: "below" | "anywhere",
): string | null {
  const hasList =
    review.fences.some(({ language }) => LIST_LANGUAGES.includes(language)) ||
    lines.some((command) => /^finding\b/i.test(command.text));
  if (hasList) return null;
  const commands = new Set(lines.map(({ line }) => line));
  const first = where === "below" ? review.line : 0;
  const others = text
    .split(/\r\n?|\n/)
    .filter((line, index) => index >= first && !commands.has(index + 1) && !/^ {0,3}>/.test(line));
  return [restOfLine, ...others].join("\n");
}

export function readReviewFences(fences: readonly Fence[], comment: ParsedComment): FindingInput[] {
  const unreadable = fences.find(({ language }) => language === UNREADABLE_FENCE);
  if (unreadable) throw new Refusal(clipped(unreadable.content.trim(), 2000) || "The findings could not be read.");
  const lists = fences.filter(({ language }) => LIST_LANGUAGES.includes(language));
  const inputs = lists.flatMap(({ content, line }) => {
    const { inputs, problems } = readFindingInputs("the comment", content);
    if (problems.length === 0) return inputs;
    const listed = problems.map((problem) => `Line ${line + problem.line} of the comment: ${problem.message}`);
    throw new Refusal(listed.slice(0, 10).join("\n"));
  });
  // Findings outside a fenced block would otherwise be lost, and the review recorded as clean.
  if (countTitleKeys(comment.text) > countTitleKeys(lists.map(({ content }) => content).join("\n"))) {
    throw new Refusal(
      "Some findings are where Teamgate cannot read them. Put them all below the command, in a fenced block marked yaml or json.",
    );
  }
  requireReadableFindingLines(comment);
  if (inputs.length > MAX_PER_REVIEW)
    throw new Refusal(`A review can have at most ${MAX_PER_REVIEW} findings. Split this one over several comments.`);
  return inputs;
}

/** A review can list its findings as `/teamgate finding` lines. Refuse it if any is invalid or would be skipped. */
function requireReadableFindingLines({ text: whole, lines }: ParsedComment): void {
  const count = (text: string): number => text.match(FINDING_LINE)?.length ?? 0;
  const known = lines.flatMap(({ text, fences }) => [`/teamgate ${text}`, ...fences.map(({ content }) => content)]);
  if (count(whole) > count(known.join("\n")))
    throw new Refusal(
      "A /teamgate finding line would be skipped, because it is in a list, or below a quote or an open HTML tag. Start a new paragraph with it.",
    );
  for (const { line, text } of lines) {
    const words = new Words(text);
    try {
      if (words.maybe(/^finding$/i)) readFindingLine(words);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(`Line ${line} of the comment: ${error.message}`) : error;
    }
  }
}
