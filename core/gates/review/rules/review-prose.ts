import type { FindingInput } from "../../../ledger/events.js";
import { namesCommenter } from "../../../policy/commenter.js";
import { lastAuthoredLine } from "../../../policy/footers.js";
import { linesOf } from "../../../policy/lines.js";
import type { Policy } from "../../../policy/policy.js";
import type { Redact } from "../../../policy/redact.js";
import type { InlineComment } from "../../../ports/pulls.js";
import { findingInputOf } from "./finding-input.js";

const MARK = String.raw`[[(](?:P[0-4]|critical|high|major|medium)[\])]|\*\*P[0-4]\b|\bP[0-4](?=:| Badge| - )|\bseverity\W{1,5}(?:critical|high|major|medium)\b|🔴`;
const OBJECTION = String.raw`\b(?:blocking|blockers?|changes[ _](?:are )?(?:requested|required|needed)|request(?:ing|ed|s)?[ _]changes|needs? (?:changes|work)|must[ -](?:fix|be fixed)|reject(?:ed|ing)?|nack)\b`;
const NEGATABLE = new RegExp(`${MARK}|${OBJECTION}`, "giu");
/** These are negations already, so nothing before them turns them into consent. */
const REFUSAL =
  /\b(?:(?:do not|don['’]?t|cannot|can['’]t|(?:should|must)(?: not|n['’]t)) (?:be )?(?:merge|approve|ship|land)(?:e?d|ped)?|not (?:yet )?(?:approved|approving|mergeable|lgtm|ready|(?:safe|ok|okay) to merge))\b/i;

/** Only these words may stand between a negation and what it negates: "no tests, so blocking" is a rejection. */
const FILLER =
  "a|any|anything|are|be|critical|else|find|findings?|found|further|have|here|i|is|issues?|it|longer|major|merge|more|new|of|or|nor|other|p[0-4]|blocking|real|really|remaining|see|that|them|these|this";
const NEGATED_BEFORE = new RegExp(
  String.raw`(?:\b(?:no|not|non|none|nothing|neither|never|without|zero|0)|n['’]t)(?:[ *_[\]/-]+(?:${FILLER}))*[ *_-]*$`,
  "i",
);
/** "Blocking issues: none", or a heading with "None" below it. */
const NEGATED_AFTER =
  /^(?: (?:issues?|findings?|problems?|comments?))?[\s*_:|(—–-]+(?:none(?: found)?|no|nothing|0|n\/a)[ *_]*(?:$|[\n.,;|)])/i;
const NEARBY = 60;

/** The first severity mark or rejecting phrase that is not negated, or null. This is a net, and misses other wording. */
export function rejectionIn(prose: string): string | null {
  const text = prose.replace(/[^\S\n]+/g, " ");
  const refusal = REFUSAL.exec(text);
  if (refusal) return refusal[0];
  for (const { 0: found, index } of text.matchAll(NEGATABLE)) {
    const end = index + found.length;
    const [before, after] = [text.slice(Math.max(0, index - NEARBY), index), text.slice(end, end + NEARBY)];
    if (!NEGATED_BEFORE.test(before) && !NEGATED_AFTER.test(after)) return found;
  }
  return null;
}

/** Whether the text says anything besides who wrote it. */
export function hasProse(text: string, policy: Policy): boolean {
  const isSignature = (line: string): boolean => namesCommenter(line, policy);
  const lines = linesOf(text);
  const authored = lines.slice(0, lastAuthoredLine(lines, isSignature) + 1);
  return authored.some((line) => !isSignature(line) && /[^\s*_.-]/.test(line));
}

/** The two ways to write a review, as lines of a comment. */
export function reviewForms(sha: string): { clean: string[]; withFindings: string[] } {
  const form = (...list: string[]): string[] => [`/teamgate review ${sha}`, "```yaml", ...list, "```"];
  return { clean: form("[]"), withFindings: form("- title: <what is wrong>", "  path: <file>") };
}

/** The reply to a review without a list whose text cannot be taken for consent. */
export function proseRefusal(problem: string, sha: string): string {
  const { clean, withFindings } = reviewForms(sha);
  return [
    `${problem}, but it has no list of findings. Send it again in one of these two forms.`,
    ...["", "With findings:", ...withFindings],
    ...["", "With none:", ...clean],
  ].join("\n");
}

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
